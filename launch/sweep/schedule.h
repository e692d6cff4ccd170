// The order of a sweep's work: every missing build, then the warm-ups, then the missing repeats in
// rounds, then more rounds while variants are undecided, and last the counting runs.
#pragma once

#include "sweep/state.h"

/** Run the steps until all are done or a signal stops the sweep. *@failures counts failed ones. */
struct error *schedule_run(struct sweep_state *state, uint32_t *failures);
