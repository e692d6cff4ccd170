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

bool counted_function_add_entry(struct counted_function *function, uint64_t address,
				enum entry entry)
{
	uint32_t op = op_at(function, address);
	if (op != NONE && entry > function->entries[op])
		function->entries[op] = entry;
	return op != NONE;
}

/** Whether @op gives no sign that the function holds data, which a patch would spoil. */
static bool is_plain_code(const struct counted_function *function, const struct op *op)
{
	uint64_t target = op->listed->target, start = function->hot->range.start;
	// A call to the function's own middle is a way to get the address of what follows the call.
	if (holds(function, target) &&
	    (op_at(function, target) == NONE || (op->role == OP_IN_PLACE && target != start)))
		return false;
	// Code may take its own address, or that of a label to jump to. The address of the present
	// instruction or of the next is one of code, since both run.
	bool is_here = op->reference == op->listed->address ||
		       op->reference == op->listed->address + op->size;
	return !holds(function, op->reference) ||
	       (!op->uses_reference && op_at(function, op->reference) != NONE &&
		(function->has_indirect_jump || op->reference == start || is_here));
}

void counted_function_init(struct counted_function *function, const struct hot_function *hot,
			   const struct resolver_module *module)
{
	uint32_t count = hot->instructions.count;
	const struct machine *machine =
		module->binary.machine == EM_AARCH64 ? &aarch64_machine : &x86_machine;
	*function = (struct counted_function){.hot = hot,
					      .machine = machine,
					      .ops = xcalloc(count, sizeof(struct op)),
					      .entries = xcalloc(count, sizeof(enum entry))};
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
		function->ops[i] =
			(struct op){.listed = listed,
				    .bytes = bytes + (listed->address - hot->range.start),
				    .size = (uint32_t)(end - listed->address)};
		machine->describe(&function->ops[i]);
		function->has_indirect_jump |= listed->control == CONTROL_INDIRECT;
	}
	function->entries[0] = ENTRY_JUMP;
	for (const struct op *op = function->ops; op < function->ops + count; op++) {
		if (op->role == OP_UNFIT || !is_plain_code(function, op))
			function->refusal =
				"it holds data, or an instruction that cannot be copied safely";
		counted_function_add_entry(function, op->reference, ENTRY_POINTER);
	}
}

void counted_function_fini(struct counted_function *function)
{
	free(function->ops);
	free(function->entries);
	free(function->blocks);
	flow_fini(&function->flow);
}

static void link_blocks(struct counted_function *function)
{
	const struct flow *flow = &function->flow;
	for (uint32_t index = 0; index < flow->blocks.count; index++) {
		const struct block *own = &flow->blocks.items[index];
		const struct op *last = &function->ops[own->end - 1];
		uint32_t target = flow_find(flow, last->listed->target);
		struct counted_block *block = &function->blocks[index];
		*block = (struct counted_block){
			.has_edge = {[EDGE_NEXT] = control_falls_through(last->listed->control),
				     [EDGE_TAKEN] = control_has_target(last->listed->control)},
			.to = {NONE, NONE},
			.is_entry = function->entries[own->first] != ENTRY_NONE,
			.ends_in_place = last->role == OP_IN_PLACE,
			.map = NONE,
			.edge_counters = {NONE, NONE}};
		if (block->has_edge[EDGE_TAKEN] && target != NONE)
			block->to[EDGE_TAKEN] = flow->block_of[target];
		if (block->has_edge[EDGE_NEXT] && index + 1 < flow->blocks.count)
			block->to[EDGE_NEXT] = index + 1;
	}
}

/** Take block @root for code that is entered from elsewhere, unless it is known code already. */
static void add_root(struct counted_function *function, uint32_t root)
{
	if (function->blocks[root].is_code)
		return;
	function->blocks[root].is_entry = function->blocks[root].is_code = true;
	AUTO_ARRAY index_list open = {0};
	ARRAY_PUSH(&open, root);
	while (open.count) {
		const struct counted_block *block = &function->blocks[open.items[--open.count]];
		for (enum edge edge = 0; edge < EDGES; edge++) {
			if (block->to[edge] == NONE)
				continue;
			struct counted_block *to = &function->blocks[block->to[edge]];
			to->is_return_site |= block->ends_in_place;
			to->is_copied_whole |= !block->ends_in_place;
			if (!to->is_code)
				ARRAY_PUSH(&open, block->to[edge]);
			to->is_code = true;
		}
	}
}

/** Whether block @index holds only no-ops and traps, as compilers leave between live blocks. */
static bool is_filler(const struct counted_function *function, uint32_t index)
{
	const struct block *block = &function->flow.blocks.items[index];
	for (const struct op *op = function->ops + block->first; op < function->ops + block->end;
	     op++)
		if (op->listed->control != CONTROL_PADDING &&
		    !(op->role == OP_IN_PLACE && op->listed->control == CONTROL_STOP &&
		      !op->is_direct_call))
			return false;
	return true;
}

/** Only what is known to be code is patched: the rest may be data. */
static void find_code(struct counted_function *function, const struct resolver *resolver)
{
	const struct flow *flow = &function->flow;
	const struct profile_function *facts =
		profile_outermost(resolver->profile, function->hot->frame);
	for (uint32_t index = 0; index < flow->blocks.count; index++) {
		enum entry entry = function->entries[flow->blocks.items[index].first];
		// A compiler, which the signature is a sign of, keeps no data among the cases.
		bool is_case = function->probes_every_op && facts->signature &&
			       !is_filler(function, index);
		if (entry == ENTRY_JUMP || (entry == ENTRY_POINTER && function->may_have_cases) ||
		    is_case)
			add_root(function, index);
	}
	for (uint32_t index = 0; index < flow->blocks.count; index++)
		function->has_unknown_entries |=
			!function->blocks[index].is_code && !is_filler(function, index);
	ARRAY_EACH(id, &function->hot->addresses) {
		uint32_t op = flow_find(flow, resolver->addresses.items[*id].value);
		if (op == NONE)
			function->refusal = "its code could not be disassembled";
		else
			add_root(function, flow->block_of[op]);
	}
	for (uint32_t index = 0; function->probes_every_op && index < flow->blocks.count; index++)
		function->blocks[index].is_entry = function->blocks[index].is_copied_whole =
			function->blocks[index].is_code;
}

static bool reads_flags_from(const struct counted_function *function, uint32_t index, uint32_t op)
{
	for (uint32_t end = function->flow.blocks.items[index].end; op < end; op++)
		if (function->ops[op].flags != FLAGS_NOT_READ)
			return function->ops[op].flags == FLAGS_READ;
	// Hand-written code may pass the flags out of the function.
	const struct counted_block *block = &function->blocks[index];
	bool reads = false;
	for (enum edge edge = 0; edge < EDGES; edge++)
		reads |= block->has_edge[edge] &&
			 (block->to[edge] == NONE || function->blocks[block->to[edge]].reads_flags);
	return reads;
}

struct scratch block_scratch(const struct counted_function *function, uint32_t block, uint32_t op)
{
	return (struct scratch){.has_flags = function->machine->counts_without_flags ||
					     !reads_flags_from(function, block, op),
				.dead_register = function->ops[op].dead_register};
}

static void trace_flags(struct counted_function *function)
{
	for (bool changed = true; changed;) {
		changed = false;
		for (uint32_t index = function->flow.blocks.count; index--;) {
			struct counted_block *block = &function->blocks[index];
			if (!block->reads_flags &&
			    reads_flags_from(function, index,
					     function->flow.blocks.items[index].first))
				changed = block->reads_flags = true;
		}
	}
}

void counted_function_cut(struct counted_function *function, const struct resolver *resolver)
{
	const instruction_list *listed = &function->hot->instructions;
	function->may_have_cases =
		function->has_indirect_jump ||
		strstr(profile_outermost(resolver->profile, function->hot->frame)->name, ".cold");
	function->probes_every_op = function->may_have_cases && function->machine->has_fixed_size;
	AUTO_FREE bool *starts = xcalloc(listed->count, sizeof *starts);
	// A call may never return, or return twice, so it ends its block. Where any instruction may
	// be an entry, a call starts a block too, since it has a probe of its own kind.
	for (uint32_t i = 0; i < listed->count; i++)
		starts[i] = function->entries[i] != ENTRY_NONE ||
			    (function->probes_every_op && function->ops[i].role == OP_IN_PLACE) ||
			    (i && function->ops[i - 1].role == OP_IN_PLACE);
	flow_init_with(&function->flow, listed->items, listed->count, starts);
	function->blocks = xcalloc(function->flow.blocks.count, sizeof *function->blocks);
	link_blocks(function);
	find_code(function, resolver);
	trace_flags(function);
}
