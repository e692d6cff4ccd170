// How fast the machine was in each round, and which runs were slow for reasons of their own.
//
// Variants need not run in the same rounds: one is decided early, another joins when the machine is
// slower. Their plain means would then contradict the changes between them. So each mean is scaled
// to what it would have been over all of its baseline's rounds.
#pragma once

#include "compare/stats/rounds.h"
#include "compare/table.h"

/**
 * Fill @scales, by variant, for a @quantity with @usual_values by variant. A scale is 1 for a
 * variant that ran in all those rounds, or is not paired with its baseline. Set @is_slow, by run,
 * where a run was far worse than its variant's usual ones, and the other runs of its round were
 * not.
 */
void levels_find(const struct table *table, const struct quantity *quantity,
		 const struct usual_value *usual_values, double *scales, bool *is_slow);

/** Whether slow runs fall on @variant again and again, and spare most of the others. */
bool levels_show_erratic(const struct table *table, uint32_t variant);
