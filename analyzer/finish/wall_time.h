// A run's wall time: how long its command took, less what is no part of the work.
//
// Time in a shell, in `sleep` or in a program that cannot be sampled counts, since a variant may
// move its work there. A launcher's wait in a queue does not, nor its own start and end: they vary
// by more than builds do, and hold crossprof's own start on other hosts. A run that was paused or
// has limits in time keeps to its measured part.
#pragma once

#include "finish/processes.h"

/** The wall time of @processes, which have been selected. */
uint64_t wall_time_ns(const struct processes *processes, const struct manifest *manifest);
