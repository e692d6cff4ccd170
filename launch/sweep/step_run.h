// The steps that run a variant's program: a warm-up, and a recorded repeat. A run takes place in a
// temporary folder, which is renamed once it is known how the run ended.
#pragma once

#include "sweep/attempt.h"

/** Run @variant once without recording it. */
struct error *step_warm_up(struct step *step, uint32_t variant);

/** Record repeat @number, as part of @round and for @interim_test. */
struct error *step_run(struct step *step, uint32_t variant, uint32_t number, uint64_t round,
		       struct interim_test interim_test);

/** A repeat that is ready to run, for a caller that runs the attempt's command by itself. */
struct staged_run {
	struct attempt attempt;
	uint32_t variant;
	uint32_t number;
	struct repeat repeat;
	const char *folder; // the temporary one
};

/** The first half of step_run(). Call staged_run_fini() even after an error. */
struct error *staged_run_init(struct staged_run *run, struct step *step, uint32_t variant,
			      uint32_t number, uint64_t round, struct interim_test interim_test);
void staged_run_fini(struct staged_run *run);

/** The second half, once the step has its outcome. */
struct error *staged_run_store(struct staged_run *run);
