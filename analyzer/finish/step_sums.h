// CPU time by step of the timeline, for each frame and for each category of each bin of ranks.
// Each worker has the sums of its files, and the leader those of the run.
//
// A line holds the differences between neighbouring steps, so that spreading a weight over any
// number of steps costs the same. They are integers, so the order of the additions does not matter.
#pragma once

#include "finish/address_table.h"
#include "finish/thread_categories.h"
#include "finish/time_axis.h"
#include "profile/writer.h"

/** To make empty sums, zero them and set `table`. */
struct step_sums {
	const struct address_table *table;
	int64_t **lines;    // by frame, then by bin and category; NULL while empty
	bool is_incomplete; // some samples came without their times
	int64_t surplus_ns; // by which the current thread's samples are ahead of its clock
};

/** Free the contents of @sums, and leave it ready for reuse. */
void step_sums_fini(struct step_sums *sums);

/** One chunk of samples, and what is known of it. */
struct timed_chunk {
	const struct raw_samples *samples;
	const struct located *locations;      // by their numbers in the samples
	const struct thread_categories *sums; // of this chunk alone
	int64_t time_ns;                      // on the run's axis
	uint32_t bin;
	bool is_mpi_thread;
	bool hides_kernel; // time without samples is mostly the kernel's
};

void step_sums_add(struct step_sums *sums, const struct timed_chunk *chunk);

void step_sums_pack(const struct step_sums *sums, struct buffer *out);
void step_sums_merge(struct step_sums *sums, struct cursor *packed);

/** Write the timeline, if it is complete, and describe it in @profile. This uses @sums up. */
void step_sums_write(struct step_sums *sums, const struct time_axis *axis, struct profile *profile,
		     struct profile_writer *writer);
