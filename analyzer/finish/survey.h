// The first pass over a run's raw files: which processes there were, which of them belong in the
// table, and whether any is missing.
#pragma once

#include "profile/profile.h"
#include "raw/reader.h"
#include "raw/run.h"

struct survey_host {
	const char *name;
	const char *boot;
	const char *cpu;
	const char *machine;
	const char *kernel;
	uint64_t start_ns; // of its selected processes, on its own clock
	uint64_t end_ns;
};

struct survey_process {
	const char *file; // relative to the run
	uint64_t file_size;
	uint64_t damaged_bytes;
	bool truncated;
	bool described; // its header was intact
	bool forked;
	bool selected;
	uint32_t host;
	int64_t pid;
	int64_t rank; // -1 where there is none
	int64_t size;
	const char *launch;
	const char *recording;
	const char *instance;
	const char *program;
	const char *ranks; // those that were to be measured; see rank_list.h
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t cpu_ns;
	uint64_t longest_thread_ns;
	uint64_t samples;
	enum raw_end end;
	uint32_t end_detail;
};

struct survey {
	struct interner strings;
	ARRAY(struct survey_host) hosts;
	ARRAY(struct survey_process) processes;
	struct map host_by_name;
	uint64_t longest_thread_ns; // of the selected processes
	uint64_t samples;
};

#define AUTO_SURVEY AUTO(survey_fini)

/** Read the raw @files of @run into the zeroed @survey. */
struct error *survey_take(struct survey *survey, const char *run, const string_list *files);
void survey_fini(struct survey *survey);

/** Open one of @run's raw files. Call raw_file_fini() whatever the result. */
struct error *survey_open(const char *run, const char *name, struct raw_file *file);

/** Whether more than one job wrote the files. */
bool survey_is_mixed(const struct survey *survey);
