// The step that reads a run's output with `check` or `metric`.
#pragma once

#include "sweep/attempt.h"

/** Run `check` or `metric` on a repeat that is done, and store the result with that repeat. */
struct error *step_post_run(struct step *step, uint32_t variant, uint32_t number,
			    enum post_run post_run);

/**
 * Run `check` or `metric` as @attempt, on the run whose logs are in @folder. Given the run's
 * @period, it fails if it relies on a file that the run did not write. `metric` sets *@metric.
 */
struct error *post_run_execute(struct attempt *attempt, enum post_run post_run, const char *folder,
			       const struct run_period *period, double *metric);
