#pragma once

#include "compare/table.h"

/** Fill the work of @table's cells, and their GFLOP/s where no counters measured that. */
void work_fill(struct table *table);
