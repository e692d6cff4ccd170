// Whether the code that a run spent its time in is what its variant says, going by the debug data.
// Libraries from outside the project are not judged.
#pragma once

#include "profile/profile.h"
#include "sweep/state.h"

/** What is wrong, to follow "repeat 1 of NAME", for the caller to free; or NULL. */
char *hot_code_check(const struct sweep_state *state, uint32_t build,
		     const struct profile *profile);
