// A run's folder:
//
//	profile.db	the finished run
//	raw/NAME.xpr	one file per process until the run is finished; may be in subfolders
//	raw/NAME.xpr.messages	its counts of MPI's calls, with --messages
//	raw/kept/	copies of the user's binaries
//	raw/unrecorded.*	notes of programs that were not sampled
//	raw/record.json	the manifest: the command that `record` ran, and its exit status
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "unrecorded_program.h"

/** Whether @run has raw files, or the folders made to receive them. */
bool run_has_raw(const char *run);

/** An error if @run has a raw folder that cannot be read, and so seems to have no raw files. */
struct error *run_check_readable(const char *run);

/** The raw files' paths relative to @run, sorted. */
struct error *run_list_raw(const char *run, string_list *names);

/** Whether the absolute @path is that of a raw file, a manifest or a kept binary. */
bool file_belongs_to_raw_run(const char *path);

/** Remove the raw folder. It is renamed first, so that no reader sees it half removed. */
struct error *run_remove_raw(const char *run);

/** A program of the job that was not sampled. */
struct unrecorded {
	enum unrecorded_reason reason;
	uint64_t cpu_ns; // 0 if it is not known
	char *path;
	// The program is a system tool without our variables, which may just be how a launcher
	// reaches a host.
	bool may_be_transport;
};

typedef ARRAY(struct unrecorded) unrecorded_list;

void run_list_unrecorded(const char *run, unrecorded_list *programs);
void unrecorded_list_fini(unrecorded_list *programs);

/** A process of the job that was still running when the command ended. */
struct leftover {
	int64_t pid;
	char *name;
	bool is_tool; // A shell or a program of the system may end without writing a raw file.
};

typedef ARRAY(struct leftover) leftover_list;

/** A time in which a launcher ran, and no ranks were seen. It counts from the command's start. */
struct launcher_span {
	uint64_t start_ns;
	uint64_t end_ns;
};

/** The length is 0 if the command was not timed. */
struct command_times {
	uint64_t date_ns; // its start, since 1970
	uint64_t length_ns;
	ARRAY(struct launcher_span) launcher_spans; // They are in order, and do not overlap.
};

struct manifest {
	char *command; // NULL if `record` did not start this run
	bool ended;    // `record` saw the command end
	int status;
	char *program; // the real path of the command's first word, or NULL
	struct command_times times;
	leftover_list leftovers;
	char *leftover_mark; // The mark and the scope are NULL without leftovers; see leftovers.h.
	char *leftover_scope;
	bool leftovers_gone; // leftovers_are_gone() finds this, which is not stored.
	// The paths of the folders below are absolute.
	string_list remark_folders;
	string_list source_folders;
	char *job_folder; // the folder that the command was started in, or NULL
};

void manifest_fini(struct manifest *manifest);

/** A missing or damaged manifest leaves @manifest zeroed. */
void manifest_read(const char *run, struct manifest *manifest);

/** On a full disk this fails, but a manifest that was there before is still brought up to date. */
struct error *manifest_write(const char *run, const struct manifest *manifest);
