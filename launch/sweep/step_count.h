// The step that counts a variant's work, after its timed runs.
#pragma once

#include "sweep/step.h"

/** Count @variant, which has runs. The counts are kept only if the run passes `check`. */
struct error *step_count(struct step *step, uint32_t variant);
