// Sharing a pass over a run's raw files among workers: threads, or the ranks of crossprof-mpi.
//
//	scan.c     a worker, first pass: what is in a file, and which addresses it refers to
//	survey.c   the leader: which processes belong in the table
//	census.c   the leader names each distinct address once, and makes the dictionary
//	digest.c   a worker, second pass: a file's threads as packed rows, and sums over its files
//	ingest.c   the leader writes the rows, and adds the sums up
//
// All that passes between the leader and a worker is bytes, so both kinds of crew run the same
// code. Answers come in any order, and the profile does not depend on it.
#pragma once

#include "base/error.h"
#include "base/wire.h"

enum pass {
	PASS_SCAN,
	PASS_DIGEST,
};

/** What every worker is told. It outlives them. */
struct briefing {
	enum pass pass;
	const char *run;
	const char *boot;         // the leader's, whose kernel it can name
	struct buffer dictionary; // for PASS_DIGEST
};

struct assignment {
	const char *file;
	uint64_t known_size; // see struct raw_reading
	bool known_intact;
};

struct shift {
	struct briefing briefing;
	ARRAY(struct assignment) assignments;
	const char *stage; // for progress reports

	/** Takes the answer to assignment @index, or with NONE what a worker leaves at the end. */
	void (*collect)(void *leader, uint32_t index, struct cursor *answer);
	void *leader;

	uint32_t answered;
	struct error *error; // once it is set, nothing more needs doing
};

struct crew {
	/** Have workers answer every assignment and then leave, and pass it all to shift_collect().
	 */
	void (*work)(struct shift *shift);
};

/** As many threads as OpenMP allows and the files are worth. */
extern const struct crew crew_of_threads;

/** Have @crew work @shift, and release that. */
struct error *shift_run(struct shift *shift, const struct crew *crew);

/** By one thread at a time. */
void shift_collect(struct shift *shift, uint32_t index, const struct buffer *answer);

struct worker;

// @answer is emptied first.
struct worker *worker_new(const struct briefing *briefing);
void worker_answer(struct worker *worker, const struct assignment *assignment,
		   struct buffer *answer);
void worker_leave(struct worker *worker, struct buffer *answer); // frees it
