// A tally of the sampling engines that a run's threads used, and of the obstacles that kept them
// from using the requested one.
#pragma once

#include "finish/aggregate.h"
#include "finish/processes.h"
#include "profile/profile.h"
#include "raw/reader.h"

/** A zeroed tally is empty. */
struct engines {
	uint64_t threads;
	uint64_t by_source[RAW_SOURCE_TIMER + 1];
	uint64_t slowed;
	struct obstacle {
		uint64_t threads;
		uint64_t unsampled_threads;
		uint32_t error;
		int64_t paranoid;
	} obstacles[RAW_OBSTACLE_TIMER + 1];
	bool no_unwinder;
};

void engines_note(struct engines *engines, const struct process *process,
		  const struct thread_summary *thread);

/** Set the summary's engine and kernel_time, and add the warnings. */
void engines_describe(const struct engines *engines, struct profile *profile);
