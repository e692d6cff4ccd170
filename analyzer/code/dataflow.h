// What passes from one iteration of a loop to the next, and how the loop reaches its arrays.
//
// Compilers use the same words for a maximum, an induction variable and a true recurrence, and
// their remedies differ. So each value that is live at the loop's header is followed through one
// iteration of the instructions.
#pragma once

#include "code/flow.h"

/**
 * The bits of enum dataflow for the cycle of @header; 0 if its instructions are not understood.
 * @callees has the name that each instruction calls, or NULL.
 */
uint32_t dataflow_of(const struct flow *flow, uint32_t header, bool is_aarch64,
		     const char *const *callees);
