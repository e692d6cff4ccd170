// The leader's part in the second pass: it writes the rows that the workers make, and adds up their
// sums. See crew.h.
#pragma once

#include "finish/account.h"
#include "finish/census.h"
#include "finish/counts.h"
#include "finish/crew.h"
#include "finish/engines.h"
#include "finish/paths.h"
#include "finish/survey.h"
#include "finish/width.h"
#include "profile/writer.h"

struct ingest {
	const struct survey *survey;
	struct census *census;
	struct profile *profile;
	struct profile_writer *writer;
	struct resolver resolver;
	struct buffer packed_dictionary;
	struct dictionary dictionary;
	struct paths paths;
	struct counts counts;
	struct engines engines;
	struct width *widths;       // for each host
	ARRAY(uint64_t) program_ns; // the CPU time of each executable's processes, by module
	ARRAY(struct selected {
		const struct survey_process *process;
		uint32_t first_thread;
	})
	selected; // by the id of their rows
	uint64_t gap_ns[GAPS];
	uint64_t total_ns;
};

void ingest_init(struct ingest *ingest, const struct survey *survey, struct census *census,
		 const char *run, struct profile *profile, struct profile_writer *writer);
void ingest_fini(struct ingest *ingest);

/** Name the census, and have @crew digest every selected process. */
struct error *ingest_all(struct ingest *ingest, const struct crew *crew, const char *own_boot);
