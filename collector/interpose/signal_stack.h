// Each thread takes its samples on an alternate stack, so that they need no room on its own.
// The program's alternate stack replaces ours if it is large enough for a signal frame.
// Small stacks, full ones and those of coroutines would have no room for that frame.
#pragma once

#include "sigsafe/sampler.h"

void signal_stack_install(const struct sampler *sampler);

/**
 * Give the thread the program's alternate stack back. Returns false if the thread is running on
 * @sampler's stack, which then cannot be reused.
 */
bool signal_stack_remove(const struct sampler *sampler);

/** Whether this thread is running on a stack of the program's that is too small for two frames. */
bool signal_stack_is_cramped_here(void);
