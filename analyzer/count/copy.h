// Writing the counting copy of a function, and the patches that lead to it.
#pragma once

#include "count/blocks.h"

/** Append @function, which lies in @binary, to @out. Its counters are numbered on from *@counters.
 */
void copy_function(struct counted_function *function, const struct binary *binary,
		   struct output *out, uint32_t *counters);
