// The leader's part in the second pass (see worker_pool.h): writing the process and thread rows
// that the workers make, and adding up their sums.
#pragma once

#include "finish/addresses.h"
#include "finish/engines.h"
#include "finish/event_totals.h"
#include "finish/paths.h"
#include "finish/period_sums.h"
#include "finish/processes.h"
#include "finish/step_sums.h"
#include "finish/unsampled.h"
#include "finish/width.h"
#include "finish/worker_pool.h"
#include "profile/writer.h"

struct profile_builder {
	const char *run;
	const struct processes *processes;
	struct address_set *address_set;
	struct profile *profile;
	struct profile_writer *writer;
	struct resolver resolver;
	struct buffer packed_table;
	struct address_table table;
	struct paths paths;
	struct paths waits;
	struct time_axis axis;
	struct step_sums steps;
	struct event_totals event_totals;
	struct engines engines;
	struct period_sums periods;
	struct width *widths;       // for each host
	ARRAY(uint64_t) program_ns; // the CPU time of each executable's processes, by module
	ARRAY(struct selected {
		const struct process *process;
		uint32_t first_thread;
	})
	selected; // indexed by process id in the profile
	uint64_t gap_ns[GAPS];
	uint64_t total_ns;
	bool was_misled; // see struct pass
};

void profile_builder_init(struct profile_builder *builder, const struct processes *processes,
			  struct address_set *address_set, const char *run, struct profile *profile,
			  struct profile_writer *writer);
void profile_builder_fini(struct profile_builder *builder);

/** Resolve the run's addresses, then run the second pass over the selected processes on @pool. */
struct error *write_threads(struct profile_builder *builder, const struct worker_pool *pool,
			    const char *own_boot);
