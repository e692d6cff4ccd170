// From a function's counters to how often each of its blocks, and each way between them, was taken.
// What no counter saw follows from the rule that as much flows out of a block as into it.
#pragma once

#include "count/blocks.h"

/** A count is UNKNOWN where it does not follow. */
struct block_count {
	uint64_t runs;
	uint64_t seen;    // by its counters: the least that `runs` can be
	uint64_t entered; // other than from its neighbours
	uint64_t ways[WAYS];
};

/** Returns a count for each block. The caller frees them. */
struct block_count *solve_counts(const struct counted_function *function, const uint64_t *counters);
