// Choosing where a function's original code is patched.
//
// A patch over one whole instruction is safe whatever jumps there are. One over several, or in code
// that is thought never to run again, is safe only if every entry is known. So those are a last
// resort, and are not used in a function whose indirect jumps are not understood.
#pragma once

#include "count/blocks.h"

#define HOP_SIZE 2

/** Give probes to the blocks of @function, which has been cut and lies in @module. */
void probes_choose(struct counted_function *function, const struct resolver_module *module);
