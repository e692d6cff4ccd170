#include "count/blocks.h"

static uint32_t op_at(const struct counted_function *function, uint64_t address)
{
	const instruction_list *listed = &function->hot->instructions;
	return flow_find(&(struct flow){.instructions = listed->items, .count = listed->count},
			 address);
}

static bool holds(const struct counted_function *function, uint64_t address)
{
	return address >= function->hot->range.start && address < function->hot->range.end;
}

void counted_function_add_entry(struct counted_function *function, uint64_t address)
{
	uint32_t op = function->refusal ? NONE : op_at(function, address);
	if (op != NONE && function->ops[op].listed->control != CONTROL_PADDING)
		function->is_entry[op] = true;
}

static void add_table_entry(uint64_t source, uint64_t target, void *argument)
{
	struct counted_function *function = argument;
	counted_function_add_entry(function, target);
	function->table_entries += op_at(function, target) != NONE;
}

/** Whether the code is all instructions, as far as can be told. A patch would spoil data. */
static bool is_plain_code(const struct counted_function *function, const struct op *op)
{
	uint64_t target = op->listed->target;
	if (holds(function, target) && op_at(function, target) == NONE)
		return false;
	// Code may take its own address, or that of a label to jump to.
	return !holds(function, op->reference) ||
	       (!op->uses_reference && op_at(function, op->reference) != NONE &&
		(function->has_indirect_jump || op->reference == function->hot->range.start));
}

void counted_function_init(struct counted_function *function, const struct hot_function *hot,
			   const struct resolver_module *module)
{
	uint32_t count = hot->instructions.count;
	const struct machine *machine =
		module->binary.machine == EM_AARCH64 ? &aarch64_machine : &x86_machine;
	*function = (struct counted_function){hot,
					      machine,
					      NULL,
					      xcalloc(count, sizeof(struct op)),
					      xcalloc(count, sizeof(bool)),
					      .first_side_counter = NONE};
	const uint8_t *bytes =
		binary_bytes(&module->binary, hot->range.start, hot->range.end - hot->range.start);
	if (!bytes || !count || hot->instructions.items[0].address != hot->range.start ||
	    hot->ends_midway) {
		function->refusal = "its code could not be disassembled";
		return;
	}
	for (uint32_t i = 0; i < count; i++) {
		const struct instruction *listed = &hot->instructions.items[i];
		uint64_t end = i + 1 < count ? listed[1].address : hot->range.end;
		function->ops[i] = (struct op){listed, bytes + (listed->address - hot->range.start),
					       .size = (uint32_t)(end - listed->address)};
		machine->describe(&function->ops[i]);
		function->has_indirect_jump |=
			listed->control == CONTROL_INDIRECT && !function->ops[i].uses_reference;
	}
	function->is_entry[0] = true;
	for (const struct op *op = function->ops; op < function->ops + count && !function->refusal;
	     op++) {
		if (op->role == OP_UNFIT || !is_plain_code(function, op))
			function->refusal =
				"it holds data, or an instruction that cannot be copied safely";
		counted_function_add_entry(function, op->reference);
		if (op->listed->control == CONTROL_CALL)
			counted_function_add_entry(function, op->listed->target);
		if (function->has_indirect_jump && machine->read_table &&
		    op->reference != NO_TARGET && !op->uses_reference)
			machine->read_table(&module->binary, op, hot->range, add_table_entry,
					    function);
	}
}

void counted_function_fini(struct counted_function *function)
{
	free(function->ops);
	free(function->is_entry);
	free(function->blocks);
	flow_fini(&function->flow);
}

static void link_blocks(struct counted_function *function)
{
	const struct flow *flow = &function->flow;
	AUTO_FREE bool *is_reached = xcalloc(flow->blocks.count, sizeof *is_reached);
	for (uint32_t index = 0; index < flow->blocks.count; index++) {
		const struct instruction *last =
			&flow->instructions[flow->blocks.items[index].end - 1];
		uint32_t target = flow_find(flow, last->target);
		struct counted_block *block = &function->blocks[index];
		*block = (struct counted_block){.to = {NONE, NONE},
						.probe = NONE,
						.map = NONE,
						.way_counters = {NONE, NONE}};
		block->has_way[WAY_TAKEN] = control_has_target(last->control);
		if (block->has_way[WAY_TAKEN] && target != NONE)
			is_reached[block->to[WAY_TAKEN] = flow->block_of[target]] = true;
	}
	for (uint32_t index = 0; index < flow->blocks.count; index++) {
		const struct block *own = &flow->blocks.items[index];
		struct counted_block *block = &function->blocks[index];
		bool is_named = function->is_entry[own->first];
		block->is_dead = !is_reached[index] && !is_named && own->end - own->first == 1 &&
				 flow->instructions[own->first].control == CONTROL_PADDING;
		// What nothing is seen to reach is a landing pad, or a case of a jump table.
		block->is_entry = is_named || (!is_reached[index] && !block->is_dead);
		block->has_way[WAY_NEXT] =
			!block->is_dead &&
			control_falls_through(flow->instructions[own->end - 1].control);
		if (block->has_way[WAY_NEXT] && index + 1 < flow->blocks.count)
			is_reached[block->to[WAY_NEXT] = index + 1] = true;
	}
}

bool block_needs_flags(const struct counted_function *function, uint32_t index, uint32_t op)
{
	for (uint32_t end = function->flow.blocks.items[index].end; op < end; op++)
		if (function->ops[op].reads_flags || function->ops[op].sets_flags)
			return function->ops[op].reads_flags;
	// Hand-written code may pass the flags out of the function.
	const struct counted_block *block = &function->blocks[index];
	bool needs = !block->has_way[WAY_NEXT] && !block->has_way[WAY_TAKEN];
	for (enum way way = 0; way < WAYS; way++)
		needs |= block->has_way[way] &&
			 (block->to[way] == NONE || function->blocks[block->to[way]].needs_flags);
	return needs;
}

static void trace_flags(struct counted_function *function)
{
	for (bool changed = true; changed;) {
		changed = false;
		for (uint32_t index = function->flow.blocks.count; index--;) {
			struct counted_block *block = &function->blocks[index];
			if (!block->needs_flags &&
			    block_needs_flags(function, index,
					      function->flow.blocks.items[index].first))
				changed = block->needs_flags = true;
		}
	}
}

void counted_function_cut(struct counted_function *function)
{
	const instruction_list *listed = &function->hot->instructions;
	bool patches_all = function->has_indirect_jump && !function->machine->read_table;
	AUTO_FREE bool *starts = xcalloc(listed->count, sizeof *starts);
	// A call may never return, or return twice, so it ends its block.
	for (uint32_t i = 0; i < listed->count; i++)
		starts[i] = function->is_entry[i] ||
			    (patches_all && function->ops[i].role == OP_IN_PLACE) ||
			    (i && function->ops[i - 1].role == OP_IN_PLACE &&
			     control_falls_through(listed->items[i - 1].control));
	flow_init_with(&function->flow, listed->items, listed->count, starts);
	function->blocks = xcalloc(function->flow.blocks.count, sizeof *function->blocks);
	link_blocks(function);
	trace_flags(function);
}
