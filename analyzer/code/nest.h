// Dividing a function's instructions among its innermost source loops.
//
// A compiler makes several versions of a loop (vector, scalar, peeled and remainder), and may
// unroll some into straight code. The cycles in the control flow give each loop's position and the
// lines of its body. Any other code from those lines is then assigned to the same loop.
#pragma once

#include "code/flow.h"
#include "code/places.h"
#include "code/sources.h"

struct nest {
	struct place *places; // by instruction; unknown where no sample is near
	uint32_t *loop_of;    // by instruction; NONE outside the innermost loops
	ARRAY(struct nest_loop {
		struct place place; // of the loop's statement; may be unknown
		uint64_t address;   // of one version's header
	})
	loops;
};

/** @block_ns is the time of each of @flow's blocks. */
void nest_init(struct nest *nest, const struct flow *flow, const uint64_t *block_ns,
	       struct places *places, struct sources *sources);
void nest_fini(struct nest *nest);
