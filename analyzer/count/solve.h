// From a function's counters to how often each of its blocks, and each edge between them, was
// taken.
//
// Every pass through the copy is counted. A pass through the original is counted when it reaches a
// probe, and the blocks before that follow from the rule that as much flows out of a block as into
// it. A call is never assumed to return, since an exception, longjmp() or exit() may end it.
#pragma once

#include "count/blocks.h"

/** A count is UNKNOWN where it does not follow. */
struct block_count {
	uint64_t runs;
	uint64_t entered; // other than along an edge
	uint64_t left;    // other than along an edge
	uint64_t edges[EDGES];
};

struct function_counts {
	struct block_count *original; // by block: the passes that began in the original
	struct block_count *all;      // by block, for loops: here, calls are assumed to return
	uint64_t *least_runs;         // by block; exact where the original's runs are known
	bool *is_probed;              // by block: every process had its probe
	bool contradicts_entries;     // Probes were passed more often than the known entries allow.
};

void function_counts_init(struct function_counts *counts, const struct counted_function *function,
			  const uint64_t *counters);
void function_counts_fini(struct function_counts *counts);

/** Whether each block's runs will follow from @function's probes so far. The caller frees it. */
bool *solve_foresee(const struct counted_function *function);
