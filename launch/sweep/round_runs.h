// Running a sweep's missing repeats in rounds, so that a drift in the host's speed falls on all
// variants alike: which variants run in a round, and in which order.
#pragma once

#include "sweep/runner.h"

/** Warm up, and complete the round that an earlier command left open. */
struct error *round_runs_prepare(struct runner *runner);

/** Run new rounds until the backlog has nothing left that can run. */
struct error *round_runs_complete(struct runner *runner);

/** A round is known by its start, in microseconds, or by a later time if the clock went back. */
uint64_t round_runs_begin(struct runner *runner);
