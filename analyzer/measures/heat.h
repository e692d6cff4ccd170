// Each function's CPU time by rank and thread, in a bounded number of bins however large the job.
#pragma once

#include "compare/table.h"

/** What a bin takes in the page. */
#define HEAT_BIN_BYTES 3

/** Ranks run across, in order, and threads down. Thread 0 never shares a bin: it runs what is
 * serial. */
struct heat_grid {
	uint32_t rank_step; // to a bin
	uint32_t thread_step;
	string_list across; // "ranks 0–15", and so on
	string_list down;
	uint32_t *workers; // by bin, one line across after another
};

struct heat_map {
	const struct heat_grid *grid;
	double *mean_s; // by bin, over its workers; NAN where it has none
};

struct heat {
	struct heat_grid fine, coarse;
	ARRAY(struct heat_map) maps; // of useful time, then of the table's first rows
};

/**
 * Fill the zeroed @heat from the recorded @variant's first run, within about @budget bins. @rows
 * has the numbers of the table's rows to map. The first get the fine grid, and the last may get no
 * map.
 */
struct error *heat_build(struct heat *heat, const struct table *table, const index_list *rows,
			 uint32_t variant, size_t budget);
void heat_fini(struct heat *heat);

static inline size_t heat_bins(const struct heat_grid *grid)
{
	return (size_t)grid->across.count * grid->down.count;
}
