// Whether a counting run is the same job as the one that was recorded.
#pragma once

#include "count/results.h"

/** What a profile says of its job. */
struct recorded_job {
	uint32_t ranks;            // with distinct numbers
	uint32_t threads;          // all that were started
	uint32_t roof_threads;     // the busy cores of one host
	uint64_t wall_ns;          // of its longest process
	uint64_t sample_period_ns; // for the counting run; 0 if the job could not have perf events
	struct buffer cpus;        // a mask of the CPUs that the first host's workers could use
};

/** Refuse a @profile, which is at @path, that does not cover one whole job. */
struct error *recorded_job_init(struct recorded_job *job, const struct profile *profile,
				const char *path);
void recorded_job_fini(struct recorded_job *job);

/** Whether the counting run was started in another way than the recorded one. */
bool recorded_job_differs(const struct recorded_job *job, const struct profile *profile,
			  const struct count_results *results);

/** Refuse @results of another job, and add warnings to the profile for what differs less. */
struct error *recorded_job_compare(const struct recorded_job *job, const struct counting *counting,
				   const struct count_results *results);
