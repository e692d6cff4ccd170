// How each variant stands against the baseline: changes, verdicts, the ranking, and what explains
// it.
#pragma once

#include "compare/table.h"

/** Work out the changes and the ranking. The table must have its cells and labels. */
void ranking_compute(struct table *table);

/** Work out the changes and what explains them again. The order of the variants stays. */
void ranking_set_baseline(struct table *table, uint32_t baseline);

/**
 * Add a sentence for each clear slowdown of over @limit_pct, in wall time or in a hot function, and
 * for each variant that could hide one, having failed or having no verdict.
 */
void ranking_list_slowdowns(const struct table *table, double limit_pct, string_list *sentences);
