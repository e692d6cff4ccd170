// Adding up how much time a run's samples stand for. profile/sampling_error.h uses the result.
#pragma once

#include "finish/thread_summary.h"
#include "profile/profile.h"

/** Zeroed, the sums are empty. */
struct period_sums {
	double cpu_ns; // of the threads that have samples
	struct period_sum {
		double squares; // of the samples' weights
		uint64_t longest_ns;
	} flat, paths;
};

/** Add a @thread whose paths began at @path_rate_hz. */
void period_sums_add(struct period_sums *sums, const struct thread_summary *thread,
		     int64_t path_rate_hz);

/** Describe the periods in @summary, if the rates of any thread fell. */
void period_sums_store(const struct period_sums *sums, struct profile_summary *summary);
