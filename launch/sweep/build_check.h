// Whether a build with the stand-in got what its variant says, going by the stand-in's notes.
#pragma once

#include "sweep/plan.h"

/**
 * What is wrong, to follow "the build of NAME", for the caller to free; or NULL. This also tells
 * the user of flags that a compiler refused.
 */
char *build_check_notes(const struct plan_build *build, const char *build_dir);
