// Which variants take turns in the next round: all that need a run, or as many as fit in memory,
// each beside its baseline.
#pragma once

#include "sweep/runner.h"

/** Fill @group from @order, the variants that need runs, and keep that order. */
struct error *turn_group_choose(const struct runner *runner, const index_list *order,
				uint64_t room_bytes, index_list *group);
