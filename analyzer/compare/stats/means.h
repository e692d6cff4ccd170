// Each variant's wall time and metric, from those of its runs.
#pragma once

#include "compare/table.h"

/**
 * Find the means, and the runs that were disturbed or slow. The times of a variant that ran in only
 * some rounds are scaled, in its cells too; see levels.h. The baselines must have been chosen.
 */
void means_compute(struct table *table);

/** The runs' metrics as @variant takes them, or else their wall times. It has no means yet. */
struct quantity means_quantity(const struct table *table, bool of_metric, uint32_t variant);
