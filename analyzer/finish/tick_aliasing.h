// A program that is paced by the clock can fall into step with the kernel's tick. CPU timers fire
// only on that tick, however their deadlines are varied, so the call paths may then be biased, and
// under the timer engine the function table too.
#pragma once

#include "finish/write_threads.h"

/** Warn where there are signs of that. */
void tick_aliasing_warn(const struct profile_builder *builder);
