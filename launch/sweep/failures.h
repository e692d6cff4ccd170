// The failed runs of a sweep that resumes. A variant that failed once keeps no place, even after
// that run is redone, until its definition or its build changes.
#pragma once

#include "sweep/state.h"

/**
 * Set aside the failures of earlier definitions, and note which variants have others. Outdated
 * repeats must have been set aside already.
 */
struct error *failures_resume(struct sweep_state *state);

/** Say which variants have failed runs beside good ones, and how to clear those. */
void failures_explain(const struct sweep_state *state);
