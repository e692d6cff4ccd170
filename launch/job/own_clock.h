// The side of `record` in a run that takes turns; see turn_clock.h.
#pragma once

#include "base/error.h"
#include "turn_clock.h"

/** Map the clock in the file @path. */
struct error *own_clock_map(const char *path, struct turn_clock **clock);

/** Map the clock that a sweep has named, for good. *@clock is NULL if none is named. */
struct error *own_clock_adopt(struct turn_clock **clock);

/** Lead the collector in @run to @clock, and wait for the first turn. @clock may be NULL. */
struct error *own_clock_start_command(struct turn_clock *clock, const char *run);

/** Tell the sweep that the command has ended. @clock may be NULL. */
void own_clock_end_command(struct turn_clock *clock, const char *run);

/** The time by @clock, or by CLOCK_MONOTONIC if that is NULL. */
uint64_t own_clock_ns(const struct turn_clock *clock);
