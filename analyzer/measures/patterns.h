// What a run's timeline shows: a long start-up, a slowdown, or a stall that recurs.
//
// Samples tell where time goes, and not how many iterations it buys. So each of these is found as a
// change in the share of the functions that do the run's usual work.
#pragma once

#include "measures/run_timeline.h"

enum pattern_kind {
	PATTERN_START_UP,
	PATTERN_SLOWDOWN,
	PATTERN_STALL,
	PATTERN_KINDS,
};

struct pattern {
	double stake_s;                  // 0 if the run does not show it
	const struct table_row *culprit; // where most of that time goes; NULL for idle time
	const struct table_row *work;    // the largest part of the usual work
	double early_share;              // of a slowdown's culprit, in the first fifth
	double late_share;               // of that culprit, in the last fifth
	uint32_t count;                  // of stalls
	double period_s;
};

/**
 * Fill the zeroed @patterns. @is_useful tells, by row number, the program's own work. @no_cpu_s is
 * the part of the run's idle time in which its threads waited for a CPU.
 */
void patterns_find(struct pattern patterns[PATTERN_KINDS], const struct run_timeline *timeline,
		   const struct table *table, const bool *is_useful, double no_cpu_s);
