#include "count/probes.h"

#include "count/solve.h"

// Each round reaches one block further from the entries. Few blocks need a second.
#define MAX_ROUNDS 6

/** The first instruction of block @index that has room for a jump, or NONE. */
static uint32_t find_long_op(const struct counted_function *function, uint32_t index)
{
	const struct block *block = &function->flow.blocks.items[index];
	uint32_t no_op =
		NONE; // A no-op is the last resort, since it can hold another block's relay.
	for (uint32_t i = block->first; i < block->end; i++) {
		const struct op *op = &function->ops[i];
		if (op->role != OP_PLAIN || op->size < function->machine->patch_size)
			continue;
		if (op->listed->control != CONTROL_PADDING || function->machine->has_fixed_size)
			return i;
		no_op = i;
	}
	return no_op;
}

static void add_jump_probes(struct counted_function *function)
{
	for (uint32_t index = 0; index < function->flow.blocks.count; index++) {
		uint32_t op =
			function->blocks[index].is_code ? find_long_op(function, index) : NONE;
		if (op != NONE)
			function->blocks[index].probe =
				(struct probe){.kind = PROBE_JUMP, .op = op};
	}
}

static bool is_source(const struct counted_block *block)
{
	return block->is_code && (block->is_entry || block->is_return_site);
}

/** Give a probe at its call to each block that has no other, and is known to run in the original.
 */
static void place_call_probes(struct counted_function *function)
{
	const struct flow *flow = &function->flow;
	AUTO_FREE bool *is_seen = xcalloc(flow->blocks.count, sizeof *is_seen);
	AUTO_ARRAY index_list open = {0};
	for (uint32_t index = 0; index < flow->blocks.count; index++) {
		struct counted_block *block = &function->blocks[index];
		if (block->probe.kind == PROBE_CALL)
			block->probe.kind = PROBE_NONE;
		if (is_source(block))
			ARRAY_PUSH(&open, index);
	}
	while (open.count) {
		uint32_t index = open.items[--open.count], last = flow->blocks.items[index].end - 1;
		struct counted_block *block = &function->blocks[index];
		if (is_seen[index] || block->probe.kind != PROBE_NONE)
			continue;
		is_seen[index] = true;
		if (function->ops[last].is_direct_call)
			block->probe = (struct probe){.kind = PROBE_CALL, .op = last};
		for (enum edge edge = 0; edge < EDGES; edge++)
			if (block_has_plain_edge(block, edge) && block->to[edge] != NONE)
				ARRAY_PUSH(&open, block->to[edge]);
	}
}

/**
 * Try a short probe in each block whose count would not follow, beginning at the entries and going
 * on past those that have no room. Returns whether another round may help.
 */
static bool add_short_probes(struct counted_function *function, struct probe_room *room,
			     bool *is_tried)
{
	uint32_t blocks = function->flow.blocks.count;
	AUTO_FREE bool *is_solvable = solve_foresee(function);
	AUTO_FREE bool *is_next = xcalloc(blocks, sizeof *is_next);
	for (uint32_t index = 0; index < blocks; index++) {
		const struct counted_block *block = &function->blocks[index];
		is_next[index] |= is_source(block);
		for (enum edge edge = 0; edge < EDGES; edge++)
			if (is_tried[index] && block->probe.kind == PROBE_NONE &&
			    block_has_plain_edge(block, edge) && block->to[edge] != NONE)
				is_next[block->to[edge]] = true;
	}
	bool has_tried = false;
	// A pun rests on the bytes after it, so those are settled first.
	for (uint32_t index = blocks; index--;) {
		if (!is_next[index] || is_solvable[index] || is_tried[index])
			continue;
		has_tried = is_tried[index] = true;
		short_probe_add(room, function, index);
	}
	return has_tried;
}

void probes_choose(const counted_function_list *functions, struct probe_room *room)
{
	ARRAY_EACH(function, functions)
		add_jump_probes(*function);
	probe_room_add(room, functions);
	ARRAY_EACH(each, functions) {
		struct counted_function *function = *each;
		AUTO_FREE bool *is_tried = xcalloc(function->flow.blocks.count, sizeof *is_tried);
		place_call_probes(function);
		for (int round = 0; round < MAX_ROUNDS && !function->machine->has_fixed_size &&
				    add_short_probes(function, room, is_tried);
		     round++)
			place_call_probes(function);
	}
}
