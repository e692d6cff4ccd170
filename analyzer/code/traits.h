// Telling a few things about hot code from its instructions; see struct code_traits.
#pragma once

#include "code/hot_nest.h"

/** Fill in what the instructions show of one of @hot's loops, or with NONE of the whole function.
  is_collapsed must come with what the source says. */
void traits_read(const struct hot_nest *hot, uint32_t loop, struct code_traits *traits);

/** Whether the function was compiled without optimisation. */
bool traits_show_no_optimisation(const struct hot_nest *hot);
