// The change in a quantity between two sets of runs, and whether it is more than noise.
// docs/statistics.md gives the reasons for these tests, and what they achieve.
//
// Run times vary in proportion to their size, so the tests are on logarithms, or on plain values
// where one is not above 0. Paired runs get Student's t-test on their differences, and from five
// pairs on also Tukey and McLaughlin's test of the trimmed mean, which a long tail does not blind.
// Unpaired runs get the two-sample t-test, or Welch's where the sets differ in size or spread.
#pragma once

#include "base/memory.h"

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
	double pct;     // NAN where the baseline is not above 0
	double low_pct; // The change's own 95% interval is NAN also without repeats.
	double high_pct;
	double joint_low_pct; // The interval behind the verdict is NAN also if it is untested.
	double joint_high_pct;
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
	const bool *left_out; // Pairs marked here are tested, but not averaged. It may be NULL.
};

#define DEFAULT_PRECISION_PCT 2.0

struct criteria {
	double alpha; // the probability that this test gives equal builds a verdict; 0 for no test
	double precision_pct;
	bool more_is_faster;
};

/** The means that a change is between. */
double samples_base_mean(const struct samples *samples);
double samples_own_mean(const struct samples *samples);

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
