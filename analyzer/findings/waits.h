// The rules on blocked time.
#pragma once

#include "findings/search.h"

/** Threads are blocked in a run that was recorded without --waits. */
void find_unnamed_waits(struct search *search);

/** One function's waits explain much of the difference from the baseline. */
void find_wait_differences(struct search *search);

/** One function is blocked for much of the run. */
void find_long_waits(struct search *search);
