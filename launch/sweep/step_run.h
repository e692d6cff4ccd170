// The steps that run a variant's program: a warm-up, and a recorded repeat. A run takes place in a
// temporary folder, which is renamed once it is known how the run ended.
#pragma once

#include "sweep/step.h"

/** Run @variant once without recording it. */
struct error *step_warm_up(struct step *step, uint32_t variant);

/** Record repeat @number, as part of @round and for @interim_test. */
struct error *step_run(struct step *step, uint32_t variant, uint32_t number, uint64_t round,
		       struct interim_test interim_test);
