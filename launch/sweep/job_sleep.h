// Whether a job is blocked. A process that is stopped goes on sleeping, and its read goes on
// arriving, so a job that is stopped at such a moment gets that time for nothing.
#pragma once

#include "sweep/job_trees.h"

/** What earlier polls within one turn saw. Zeroed, it is ready. */
struct job_sleep {
	struct map sleeps; // by process: how often its main thread had gone to sleep
	double poll_s;
};

void job_sleep_fini(struct job_sleep *sleep);

/**
 * Read the status of @job's processes, and tell whether none runs, or one that does the work waits
 * for something outside the job.
 */
bool job_is_blocked(struct job_tree *job, struct job_sleep *sleep);
