// A function's basic blocks, as counting sees them.
//
// The original code stays in place, and control can enter it at any time: by a call, a return, a
// jump table or an exception. So one instruction of each block, its probe, is patched to lead into
// the copy, where control then stays until the next call. A block that is too short for a probe may
// run unseen, and its count has to follow from its neighbours'.
#pragma once

#include "count/arch/machine.h"
#include "loops/flow.h"
#include "loops/hot.h"

/** The two ways out of a block. */
enum way {
	WAY_NEXT,
	WAY_TAKEN,
	WAYS,
};

struct counted_block {
	bool has_way[WAYS];
	uint32_t to[WAYS];     // a block; NONE if that way is not there, or leaves the function
	bool is_dead;          // it is padding that nothing reaches
	bool is_entry;         // control may come to it by other ways than its neighbours'
	bool runs_in_original; // control may come to its start in the original code
	bool needs_flags;      // those from before it
	uint32_t probe;        // an instruction, or NONE
	uint64_t relay; // if the probe has room only for a hop, the address of the patch that it
			// leads to
	bool is_only_returned_to; // it has no probe, and only the call before it leads to its
				  // original
	uint32_t map;             // for the addresses that it uses, or NONE

	// These are set as the copy is written.
	uint32_t first_counter; // its count is the sum of this one and those that follow
	uint32_t counters;
	uint32_t way_counters[WAYS]; // for the ways into a loop, else NONE
};

struct counted_function {
	const struct hot_function *hot;
	const struct machine *machine;
	const char *refusal; // why it is not counted, or NULL
	struct op *ops;
	bool *is_entry; // by instruction
	bool has_indirect_jump;
	uint32_t table_entries; // that were read
	struct flow flow;
	struct counted_block *blocks;
	// If this is not NONE, each instruction has a counter from here on, for jumps to mid-block.
	uint32_t first_side_counter;
};

/** Describe the instructions of @hot, which lies in @module. This may set the refusal. */
void counted_function_init(struct counted_function *function, const struct hot_function *hot,
			   const struct resolver_module *module);
void counted_function_fini(struct counted_function *function);

/** Note that some other code may jump to @address. */
void counted_function_add_entry(struct counted_function *function, uint64_t address);

/** Once all entries are added, cut the code into blocks. */
void counted_function_cut(struct counted_function *function);

/** Whether the counters of @block see every run of it. */
static inline bool block_is_exact(const struct counted_block *block)
{
	return block->probe != NONE || !block->runs_in_original;
}

/** Whether the flags are needed as @op, which is in @block, is about to run. */
bool block_needs_flags(const struct counted_function *function, uint32_t block, uint32_t op);
