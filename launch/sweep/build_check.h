// Whether a build is what its variant says. The stand-in's notes tell that after the build, and the
// debug data of the hot code after a run.
#pragma once

#include "profile/profile.h"
#include "sweep/plan.h"

// Both return what is wrong, for the caller to free; or NULL. The text continues a sentence that
// begins with "the build of NAME", or with "repeat 1 of NAME".

/** This also tells the user of flags that a compiler refused. */
char *build_check_notes(const struct plan_build *build, const char *build_dir);

char *build_check_hot_code(const struct plan *plan, uint32_t build, const char *build_dir,
			   const struct profile *profile);
