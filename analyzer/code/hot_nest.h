// One hot function, as far as it has been worked out when its details are written.
#pragma once

#include "code/hot.h"
#include "code/nest.h"
#include "profile/writer.h"

struct hot_nest {
	const struct hot_function *function;
	const struct flow *flow;
	const struct nest *nest;
	struct places *places;
	const uint64_t *own_ns; // by instruction
	const uint64_t *block_ns;
	const uint64_t *loop_ns; // by loop of the nest
	struct profile_writer *writer;
};

static inline uint32_t hot_nest_frame(const struct hot_nest *hot, struct place place)
{
	return hot->places->scopes.items[place.scope].frame;
}

/** The address of the loop that @instruction is in, or 0 if that is none or has no time. */
static inline uint64_t hot_nest_loop(const struct hot_nest *hot, uint32_t instruction)
{
	uint32_t loop = hot->nest->loop_of[instruction];
	return loop != NONE && hot->loop_ns[loop] ? hot->nest->loops.items[loop].address : 0;
}
