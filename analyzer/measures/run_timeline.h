// One run's timeline: the Time of each row and category in each step.
//
// The steps of a row add up to its Time in the function table. Those outside a stretch are 0.
#pragma once

#include "compare/table.h"
#include "profile/steps.h"

struct run_timeline {
	uint32_t first; // the steps that count are from this to before `end`
	uint32_t end;
	double step_s;
	double end_s;            // where the last step ends, which may be short
	double samples_per_step; // of all threads, on average at the lowest rate
	uint32_t row_count;
	double **rows; // by table_row.number; NULL for one without time
	double total_s[MAX_STEPS];
	double categories_s[CATEGORIES][MAX_STEPS];
};

/**
 * Fill the zeroed @timeline for @run, which has a timeline. @category_s has the Time of each
 * category in the whole run. Call run_timeline_fini() whatever the result.
 */
struct error *run_timeline_load(struct run_timeline *timeline, const struct table *table,
				uint32_t run, const double category_s[CATEGORIES]);
void run_timeline_fini(struct run_timeline *timeline);

/** The wall time of @step in which no worker ran, as Time. */
double run_timeline_idle_s(const struct run_timeline *timeline, uint32_t step);

static inline double sum_steps(const double *values, uint32_t first, uint32_t end)
{
	double sum = 0;
	for (uint32_t step = first; values && step < end; step++)
		sum += values[step];
	return sum;
}
