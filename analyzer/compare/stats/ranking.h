// How each variant stands against the baseline: changes, verdicts, the ranking, and what explains
// it.
#pragma once

#include "compare/table.h"

/** Work out the changes and the ranking. The table must have its cells and labels. */
void ranking_compute(struct table *table);

/** Work out the changes and what explains them again. The order of the variants stays. */
void ranking_set_baseline(struct table *table, uint32_t baseline);

/**
 * The rival that decides how clear the first place at @position of the ranking is: the best that is
 * undecided against it, or else the best that is the same, or else the second. NONE without rivals.
 */
uint32_t ranking_closest_rival(const struct table *table, uint32_t position);

/** Whether @variant is undecided against its baseline, or first place is undecided for its sake. */
bool ranking_needs_rounds(const struct table *table, uint32_t variant);
