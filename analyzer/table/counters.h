#pragma once

#include "table/table.h"

/** Once the cells have their times: add GFLOP/s, the columns of events, and IPC. */
void counters_fill(struct table *table);
