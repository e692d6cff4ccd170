// Whether a job looks at a clock often enough to be running to a deadline. The stubs through which
// its own modules call the clock functions are counted like any other function.
#pragma once

#include "count/results.h"

/** False only if the counts show that the job could not have stopped by the clock. */
bool clock_may_end_job(const struct counting *counting, const struct count_results *results);
