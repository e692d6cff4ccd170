// The step that makes a build.
#pragma once

#include "sweep/step.h"

/** Make @build in an empty $BUILD_DIR. If that succeeds, it gets a new id. */
struct error *step_build(struct step *step, uint32_t build);
