// What makes --fail-if-slower fail.
#pragma once

#include "compare/table.h"

/**
 * Add a sentence for each slowdown of over @limit_pct, in wall time, the metric or a hot function,
 * and for each variant that is wrong, has failed or cannot be judged.
 */
void gate_list_failures(const struct table *table, double limit_pct, string_list *sentences);
