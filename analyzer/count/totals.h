// From the counts of blocks to the work of each frame and each loop of a profile.
#pragma once

#include "count/same_work.h"

/** Replace the work and the roofs in @counting's profile. This may add frames and functions to it.
 */
struct error *count_totals_fill(struct counting *counting, const struct count_results *results,
				const struct work_comparison *comparison);
