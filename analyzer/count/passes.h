// How often a source loop was entered, and how many passes its code made.
#pragma once

#include "count/solve.h"

/**
 * Set the *@iterations and *@entries of @loop, or UNKNOWN. @loop_of gives each instruction's loop,
 * as in struct nest.
 */
void passes_of_loop(const struct counted_function *function, const struct block_count *counts,
		    const uint32_t *loop_of, uint32_t loop, uint64_t *iterations,
		    uint64_t *entries);
