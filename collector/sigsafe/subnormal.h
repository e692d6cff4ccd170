// Whether a tick found its thread computing with subnormal numbers.
//
// The processor's flags cannot tell: one such number at start-up sets them for good, and clearing
// them would change what the program sees. Nor can the registers alone, since a small integer has
// the bits of a subnormal number. So the flags only say when to look, and the interrupted
// instruction says which registers hold numbers, and of what size.
#pragma once

#include <stdbool.h>
#include <ucontext.h>

/**
 * Whether the instruction that has just run, or the next one, is a product or a quotient with a
 * subnormal number in its registers. Sums are left out, since processors do them at full speed.
 */
bool subnormal_is_in_use(const ucontext_t *context);
