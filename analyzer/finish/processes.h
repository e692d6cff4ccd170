// The processes and hosts of a run, as the first pass over its raw files finds them. A process is
// "selected" if it belongs in the table, unlike a job script's shell or mpirun.
#pragma once

#include "base/cursor.h"
#include "profile/profile.h"
#include "raw/reader.h"
#include "raw/run.h"

#define SETTING_SEPARATOR "\036"

struct host {
	const char *name;
	const char *boot;
	const char *cpu;
	const char *machine;
	const char *kernel;
	const char *siblings; // the CPUs of the first core
	const char *vectors;
	uint64_t start_ns; // the start of its first selected process, on the host's own clock
	uint64_t end_ns;
	uint64_t wall_ns; // the time from start_ns to end_ns in which sampling was on
};

struct process {
	const char *file; // relative to the run
	uint64_t file_size;
	uint64_t damaged_bytes;
	bool is_from_summary; // Only its file's tail has been read.
	bool truncated;
	bool described; // the file's header was intact
	bool forked;
	bool selected;
	uint32_t host;
	int64_t pid;
	int64_t rank; // -1 where there is none
	int64_t size;
	int64_t rank_offset; // sets its launch apart from those that ran at the same time
	const char *launch;
	const char *recording;
	const char *instance;
	const char *program;
	const char *ranks;      // the ranks that were to be measured; see rank_list.h
	const char *executable; // the key of the executable's origin
	const char *command;
	const char *settings; // OMP_NAME=VALUE, each followed by SETTING_SEPARATOR
	int64_t rate_hz;
	int64_t path_rate_hz;
	int64_t delay_ms;
	int64_t duration_ms;
	int64_t paranoid;
	bool lacks_unwinder;
	bool has_waits;
	bool has_messages;
	bool has_own_signals;       // The process's runtime may end it by a bare system call.
	bool ended_unseen;          // The process seems to have ended by such a call.
	int64_t first_pause_ms;     // -1 where there is none
	int64_t finalize_paused_ns; // the part of paused_ns before MPI_Finalize, or -1
	bool is_short;              // see short_threads.h
	uint32_t thread_rows;
	uint64_t date_ns;
	uint64_t paused_ns;
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t cpu_ns;
	uint64_t longest_thread_ns;
	uint64_t samples;
	struct raw_usage usage;
	enum raw_end end;
	uint32_t end_detail;
};

struct processes {
	struct interner strings;
	ARRAY(struct host) hosts;
	ARRAY(struct process) all;
	struct map host_by_name;
	uint64_t longest_thread_ns; // of the selected processes
	bool paused;                // some selected process paused its sampling
	uint64_t samples;
};

#define AUTO_PROCESSES AUTO(processes_fini)

/**
 * Add the process of the raw file @name, which is number @index, from the start of its first-pass
 * @answer (see scan.h). @processes starts out zeroed.
 */
void processes_add(struct processes *processes, uint32_t index, const char *name,
		   struct cursor *answer);

void processes_fini(struct processes *processes);

/** Whether more than one job wrote the files. */
bool processes_are_mixed(const struct processes *processes);
