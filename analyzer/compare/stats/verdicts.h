// Each variant's changes against the baseline, and their verdicts.
//
// Equal builds may get any verdict at all in 5% of comparisons. That rate is divided among the
// variants, then among a sweep's interim tests, and then among wall time, the metric and the
// functions.
#pragma once

#include "compare/table.h"

/** Work out every change against each variant's baseline, once the means are known. */
void verdicts_compute(struct table *table);

/** The change from @base to @own in what the ranking goes by. */
struct change verdicts_between(const struct table *table, uint32_t base, uint32_t own);
