// Whether the counting run did the work that was recorded. A rate divides the one's operations by
// the other's time, and means nothing if a solver restarted from its checkpoint, or ran to a
// deadline.
//
// The recording has no counts, so only times can be compared, and those vary. A difference has to
// be gross to be seen that way. reused_files.h sees the commonest cause directly.
#pragma once

#include "count/recorded_job.h"
#include "count/samples.h"

struct work_comparison {
	const char *difference;  // why the whole run's work is taken to differ, or NULL
	const char *may_do_less; // why it may have done a little less, or NULL
	double period_ns;        // of the samples, if each function's can be compared; else 0
	double threads;
	double pace; // the counted functions' time, over what they took when recorded
};

/**
 * Compare the whole runs, and add a warning to the profile if they differ. @reused_file is one that
 * the recorded run left and the counting run read, or NULL.
 */
struct work_comparison work_comparison_new(struct counting *counting,
					   const struct recorded_job *job,
					   const struct count_results *results,
					   const char *reused_file);

/** Why the work of @function is taken to differ between the runs, or NULL. */
const char *work_comparison_judge(const struct work_comparison *comparison,
				  const struct counted_function *function,
				  const struct function_counts *counts,
				  const struct function_samples *samples);

struct run_times {
	double overhead; // the share of the counting run's samples that fell to counting
	double recorded_cpu_ns;
	double recorded_wall_ns;
	double recorded_run_queue_ns; // of all threads
	double counted_cpu_ns;
	double counted_wall_ns;
};

enum deadline_evidence {
	DEADLINE_UNSEEN,
	DEADLINE_POSSIBLE, // The counts are lower bounds.
	DEADLINE_SURE,     // The counts give no rates.
};

/** How far @times show that a job which reads the clock was ended by it. */
enum deadline_evidence deadline_evidence_of(const struct run_times *times);
