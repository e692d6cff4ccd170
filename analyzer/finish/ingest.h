// The second pass: one process at a time, its samples are named and its threads written out.
// What stays in memory grows with the number of distinct addresses and paths, not with the threads.
#pragma once

#include "finish/account.h"
#include "finish/engines.h"
#include "finish/paths.h"
#include "finish/survey.h"
#include "finish/width.h"
#include "profile/writer.h"

struct ingest {
	const struct survey *survey;
	struct profile *profile;
	struct profile_writer *writer;
	struct resolver resolver;
	struct paths paths;
	struct engines engines;
	struct width *widths;       // for each host
	ARRAY(uint64_t) program_ns; // the CPU time of each executable's processes, by module
	uint64_t gap_ns[GAPS];
	uint64_t total_ns;
	uint32_t process_count;
	uint32_t thread_count;
	int64_t rate_hz;
	int64_t path_rate_hz;
	uint64_t date_ns;
	char *own_boot;
};

void ingest_init(struct ingest *ingest, const struct survey *survey, const char *run,
		 struct profile *profile, struct profile_writer *writer);
void ingest_fini(struct ingest *ingest);

struct error *ingest_process(struct ingest *ingest, const struct survey_process *process);
