// The change in a quantity between two sets of runs, and whether it is more than noise.
// docs/statistics.md says what these tests achieve.
//
// Run times vary in proportion to their size, so the tests are on logarithms, or on plain values
// where one is not above 0. Paired runs get a t-test of their differences, with the variance of
// pooling.h. Unpaired runs get the two-sample t-test, or Welch's where the sets differ in size or
// spread. An interval is widened to hold the change that is shown, so no verdict contradicts that.
#pragma once

#include "compare/stats/pooling.h"

enum verdict {
	VERDICT_UNTESTED,
	VERDICT_INCONCLUSIVE,
	VERDICT_FASTER,
	VERDICT_SLOWER,
};

extern const char *const verdict_names[];

/** A change is zeroed for the baseline, and where there is nothing to compare. */
struct change {
	bool exists;
	bool paired;
	bool same; // The joint interval lies within the precision.
	enum verdict verdict;
	double delta;
	double pct;     // of the size of the baseline's value; NAN where that is 0
	double low_pct; // The change's own 95% interval is NAN also without repeats.
	double high_pct;
	double joint_low_pct; // The interval behind the verdict is NAN also if it is untested.
	double joint_high_pct;
	double degrees_of_freedom; // of the joint interval
};

/** A series has one value for each run. */
struct series {
	const double *values;
	uint32_t count;
	double resolution; // the smallest step that can be measured, which bounds the spread below
};

/** Two sets of runs. If they are paired, they are equally long and in the order of their rounds. */
struct samples {
	struct series base;
	struct series own;
	bool paired;
	// These are other variants' values in the same rounds, which help to estimate the noise.
	const double *others[MAX_POOLED_VARIANTS - 2];
	uint32_t other_count;
	// The change is between these two means, which are the ones that the user sees.
	double base_mean;
	double own_mean;
};

#define DEFAULT_PRECISION_PCT 2.0

struct criteria {
	double alpha; // the probability that this test gives equal builds a verdict; 0 for no test
	double precision_pct;
	bool more_is_faster;
};

struct change change_between(const struct samples *samples, struct criteria criteria);

/** Take back @change's verdict, and the interval behind it. */
void change_withhold_verdict(struct change *change);

static inline bool change_is_clear(const struct change *change)
{
	return change->verdict == VERDICT_FASTER || change->verdict == VERDICT_SLOWER;
}

/** Whether more runs could still turn @change into a verdict or into `same`. */
static inline bool change_is_undecided(const struct change *change)
{
	return change->verdict == VERDICT_INCONCLUSIVE && !change->same;
}

#define MOST_ROUNDS_FORESEEN 1000

/**
 * About how many more rounds would decide @change, which has @rounds and was judged by @criteria,
 * if its size and its noise stay as they are. It is 0 if that cannot be told.
 */
uint32_t change_rounds_needed(const struct change *change, uint32_t rounds,
			      struct criteria criteria);
