// Clearing the way in a sweep's folder: what the plan no longer keeps is moved aside, not removed.
#pragma once

#include "sweep/state.h"

/**
 * Forget the builds that @state does not keep, and move aside such repeats and the attempts that
 * were cut short. The number of those repeats is added to *@outdated.
 */
struct error *outdated_set_aside(const struct sweep_state *state, uint32_t *outdated);

/** Move what is called @name in a variant's @folder to the outdated things there. */
struct error *outdated_move(const char *folder, const char *name);
