#include "count/probes.h"

#define FUNCTION_ALIGNMENT 16

static bool knows_entries(const struct counted_function *function)
{
	const uint32_t least_table = 3;
	return !function->has_indirect_jump || function->table_entries >= least_table;
}

/** The bytes after @block that are padding, and never run. */
static uint32_t room_after(const struct counted_function *function,
			   const struct resolver_module *module, uint32_t block)
{
	static const uint8_t padding_starts[] = {0x90, 0x66, 0x0f, 0xcc}; // Of nop and int3.
	uint32_t room = 0;
	if (function->blocks[block].has_way[WAY_NEXT])
		return 0;
	while (++block < function->flow.blocks.count && function->blocks[block].is_dead)
		room += function->ops[function->flow.blocks.items[block].first].size;
	uint64_t end = function->hot->range.end, gap = -end % FUNCTION_ALIGNMENT;
	const uint8_t *next = binary_bytes(&module->binary, end, gap);
	if (block < function->flow.blocks.count || !gap || !next ||
	    !memchr(padding_starts, *next, sizeof padding_starts))
		return room;
	for (uint64_t at = end; at < end + gap; at++)
		if (symtab_find(&module->symtab, at) ||
		    RANGE_FIND(&module->symtab.unwind_ranges, at))
			return room;
	return room + (uint32_t)gap;
}

static uint32_t choose_probe(const struct counted_function *function,
			     const struct resolver_module *module, uint32_t index)
{
	const struct block *block = &function->flow.blocks.items[index];
	const struct op *ops = function->ops;
	uint32_t wanted = function->machine->patch_size, last = block->end - 1;
	for (uint32_t i = block->first; i <= last; i++)
		if (ops[i].role == OP_PLAIN && ops[i].size >= wanted)
			return i;
	if (!function->blocks[index].runs_in_original)
		return NONE;
	if (ops[last].is_direct_call)
		return last;
	uint32_t size = ops[last].role == OP_PLAIN ? room_after(function, module, index) : 0;
	for (uint32_t i = last + (ops[last].role == OP_PLAIN);
	     i-- > block->first && ops[i].role == OP_PLAIN;) {
		if (i < last && !knows_entries(function))
			break;
		if ((size += ops[i].size) >= wanted)
			return i;
	}
	return NONE;
}

/** Mark the blocks that may run in the original. With a @module, they also get probes if they can.
 */
static void trace_original(struct counted_function *function, const struct resolver_module *module)
{
	const struct flow *flow = &function->flow;
	AUTO_ARRAY index_list open = {0};
	for (uint32_t index = 0; index < flow->blocks.count; index++) {
		struct counted_block *block = &function->blocks[index];
		uint32_t first = flow->blocks.items[index].first;
		bool is_returned_to = first && function->ops[first - 1].role == OP_IN_PLACE &&
				      function->blocks[index - 1].has_way[WAY_NEXT];
		block->runs_in_original = false;
		block->is_only_returned_to =
			is_returned_to && !block->is_entry && block->probe == NONE;
		if (block->is_entry || is_returned_to)
			ARRAY_PUSH(&open, index);
	}
	while (open.count) {
		uint32_t index = open.items[--open.count];
		struct counted_block *block = &function->blocks[index];
		if (block->runs_in_original)
			continue;
		block->runs_in_original = true;
		if (module)
			block->probe = choose_probe(function, module, index);
		if (block->probe != NONE ||
		    function->ops[flow->blocks.items[index].end - 1].role == OP_IN_PLACE)
			continue;
		for (enum way way = 0; way < WAYS; way++) {
			if (block->to[way] == NONE)
				continue;
			function->blocks[block->to[way]].is_only_returned_to = false;
			ARRAY_PUSH(&open, block->to[way]);
		}
	}
}

/** Returns whether each byte of the original is free: no patch has it, and it will not run again.
 */
static bool *find_free_bytes(const struct counted_function *function)
{
	struct range range = function->hot->range;
	const uint32_t patch_size = function->machine->patch_size;
	bool *is_free = xcalloc(range.end - range.start + patch_size, sizeof *is_free);
	for (uint32_t i = 0; i < function->flow.count; i++) {
		const struct op *op = &function->ops[i];
		const struct counted_block *block = &function->blocks[function->flow.block_of[i]];
		bool is_bypassed =
			!block->runs_in_original || (block->probe != NONE && i >= block->probe);
		memset(is_free + (op->listed->address - range.start),
		       block->is_dead ||
			       (is_bypassed && op->role == OP_PLAIN && knows_entries(function)),
		       op->size);
	}
	for (uint32_t index = 0; index < function->flow.blocks.count; index++)
		if (function->blocks[index].probe != NONE)
			memset(is_free + (function->ops[function->blocks[index].probe]
						  .listed->address -
					  range.start),
			       false, patch_size);
	return is_free;
}

/** Take room for a patch within a hop's reach of @address. Returns its address, or 0. */
static uint64_t take_relay(const struct counted_function *function, bool *is_free, uint64_t address)
{
	struct range range = function->hot->range;
	int64_t from = (int64_t)(address + HOP_SIZE - range.start),
		size = function->machine->patch_size;
	for (int64_t at = from + INT8_MIN;
	     at <= from + INT8_MAX && at + size <= (int64_t)(range.end - range.start); at++) {
		if (at < 0 || memchr(is_free + at, false, (size_t)size))
			continue;
		memset(is_free + at, false, (size_t)size);
		return range.start + (uint64_t)at;
	}
	return 0;
}

static void add_hops(struct counted_function *function)
{
	AUTO_FREE bool *is_free = find_free_bytes(function);
	for (uint32_t index = 0; index < function->flow.blocks.count; index++) {
		struct counted_block *block = &function->blocks[index];
		const struct block *own = &function->flow.blocks.items[index];
		for (uint32_t i = own->first; !block_is_exact(block) && i < own->end; i++) {
			const struct op *op = &function->ops[i];
			if (op->role == OP_PLAIN && op->size >= HOP_SIZE &&
			    (block->relay = take_relay(function, is_free, op->listed->address)))
				block->probe = i;
		}
	}
}

void probes_choose(struct counted_function *function, const struct resolver_module *module)
{
	for (uint32_t index = 0; index < function->flow.blocks.count; index++)
		if (!function->blocks[index].is_dead)
			function->blocks[index].probe = choose_probe(function, module, index);
	trace_original(function, module);
	add_hops(function);
	trace_original(function, NULL);
}
