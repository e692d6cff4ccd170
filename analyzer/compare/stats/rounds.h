// Rounds: which runs are set side by side, which were disturbed, and how a sweep that tests its
// results several times shares the error rate among those interim tests.
#pragma once

#include "base/memory.h"

/** When a run took place. */
struct run_stamp {
	uint64_t round;    // the same for the runs of one round of a sweep; 0 if it is not known
	uint64_t start_ns; // since 1970; 0 if it is not known
};

/** Indexes into two lists of runs. */
struct run_pair {
	uint32_t base;
	uint32_t own;
};

typedef ARRAY(struct run_pair) pair_list;

/**
 * Fill the empty @pairs with the runs that share a round. Runs that know no round share one if
 * their starts are next to each other, provided that the two lists take turns for the most part.
 */
void rounds_pair(const struct run_stamp *base, uint32_t base_count, const struct run_stamp *own,
		 uint32_t own_count, pair_list *pairs);

/** What is usual for one variant, in the logarithms of those of its values that are above 0. */
struct usual_value {
	uint32_t count;
	double median;    // NAN without such values
	double deviation; // robust
};

struct usual_value usual_value_of(const double *values, uint32_t count);

/**
 * Set @disturbed for each of one variant's @values that is far worse than is usual for it. Noise
 * only ever slows a run, so a value that is far better is not marked. A value may be NAN.
 */
void rounds_find_disturbed(const double *values, uint32_t count, struct usual_value usual,
			   double resolution, bool more_is_faster, bool *disturbed);

/** The number of rounds at the first interim test after @rounds, in a sweep of @least to @most
 * rounds. */
uint32_t interim_test_after(uint32_t rounds, uint32_t least, uint32_t most);

/**
 * The share of the error rate for the interim test at @rounds, when earlier interim tests have
 * @spent that much. Some is always held back, so that a sweep may be extended without passing the
 * rate.
 */
double interim_test_share(uint32_t rounds, uint32_t least, uint32_t most, double spent);
