// A function's basic blocks, and how its loops nest.
//
// A loop is a cycle of the control flow, wherever its blocks were laid out. It is the natural loop
// of its header, and a cycle with several entries is a loop too.
#pragma once

#include "code/listing.h"

struct block {
	uint32_t first; // the index of its first instruction
	uint32_t end;
	index_list successors;
	bool leaves; // The block may jump out of the function.
	bool is_header;
	uint32_t outer; // the header of the innermost loop around it, other than its own; or NONE
};

struct flow {
	const struct instruction *instructions;
	uint32_t count;
	ARRAY(struct block) blocks;
	uint32_t *block_of; // by instruction
};

/** @count must not be 0, and @instructions must outlive @flow. */
void flow_init(struct flow *flow, const struct instruction *instructions, uint32_t count);

/** Like flow_init(), but a block also starts at each instruction for which @starts is set. */
void flow_init_with(struct flow *flow, const struct instruction *instructions, uint32_t count,
		    const bool *starts);
void flow_fini(struct flow *flow);

/** The instruction that starts at @address, or NONE. */
uint32_t flow_find(const struct flow *flow, uint64_t address);

/** The header of the innermost loop that holds @block, or NONE. */
static inline uint32_t flow_loop_of(const struct flow *flow, uint32_t block)
{
	return flow->blocks.items[block].is_header ? block : flow->blocks.items[block].outer;
}

/** Whether @block lies in the loop of @header, at any depth. Every block lies in NONE. */
bool flow_is_within(const struct flow *flow, uint32_t block, uint32_t header);

/** Whether @block ends with a choice between staying in its innermost loop and leaving it. */
bool flow_is_exit(const struct flow *flow, uint32_t block);
