#include "count/copy.h"

#include "count/traffic.h"

// An increment has to wait for the one before it, which would slow a tight loop several times over.
// So such a loop is copied a few times in a row, each copy with a counter of its own.
#define TIGHT_INSTRUCTIONS 10
#define TIGHT_COPIES 4

/** How one block is copied. Each instruction has a label too, for its first copy. */
struct block_layout {
	uint32_t first_op; // the first that is copied; NONE if the block is not copied
	uint32_t copies;
	uint32_t first_counter; // of as many as there are copies
	uint32_t copy_labels;   // the first of as many as there are copies
	uint32_t carry_labels;  // the first of the labels where each copy goes to mark addresses
	uint32_t taken_label;   // for where a taken branch is counted
};

struct copier {
	struct counted_function *function;
	const struct machine *machine;
	const struct binary *binary;
	struct output *out;
	uint32_t *counters;
	uint32_t op_labels;
	struct block_layout *layouts;
};

static uint32_t copies_of(const struct counted_function *function, uint32_t index)
{
	const struct block *block = &function->flow.blocks.items[index];
	return function->blocks[index].to[EDGE_TAKEN] == index &&
			       block->end - block->first <= TIGHT_INSTRUCTIONS
		       ? TIGHT_COPIES
		       : 1;
}

/** The instruction of block @index, from @first on, before which a count is cheapest. */
static uint32_t place_count(const struct counted_function *function, uint32_t index, uint32_t first)
{
	if (block_scratch(function, index, first).has_flags)
		return first;
	uint32_t best = NONE;
	for (uint32_t i = first; i < function->flow.blocks.items[index].end; i++) {
		if (function->ops[i].flags == FLAGS_OVERWRITTEN)
			return i;
		if (best == NONE && function->ops[i].dead_register != NONE)
			best = i;
	}
	return best == NONE ? first : best;
}

static uint32_t take_counters(struct copier *copier, uint32_t count)
{
	*copier->counters += count;
	return *copier->counters - count;
}

static void lay_out_block(struct copier *copier, uint32_t index)
{
	struct counted_function *function = copier->function;
	struct counted_block *block = &function->blocks[index];
	struct block_layout *layout = &copier->layouts[index];
	bool has_jump = block->probe.kind != PROBE_NONE && block->probe.kind != PROBE_CALL;
	*layout = (struct block_layout){
		.first_op = block->is_copied_whole ? function->flow.blocks.items[index].first
			    : has_jump             ? block->probe.op
						   : NONE,
		.copies = copies_of(function, index)};
	if (block->probe.kind != PROBE_NONE)
		block->probe_counter = take_counters(copier, 1);
	if (block->probe.kind == PROBE_PUN)
		block->missing_counter = take_counters(copier, 1);
	if (layout->first_op == NONE || !block_scratch(function, index, layout->first_op).has_flags)
		block->map = NONE;
	if (layout->first_op == NONE)
		return;

	layout->copy_labels = output_new_labels(copier->out, layout->copies);
	layout->carry_labels = output_new_labels(copier->out, layout->copies);
	layout->taken_label = output_new_labels(copier->out, 1);
	block->counted_op = place_count(function, index, layout->first_op);
	// Where only the probe leads to a block's copy, one counter serves both.
	block->counters = block->is_copied_whole ? layout->copies : 0;
	block->first_counter = take_counters(copier, block->counters);
	layout->first_counter = block->counters ? block->first_counter : block->probe_counter;
	for (enum edge edge = 0; edge < EDGES; edge++)
		if (block->has_edge[!edge] && block->to[edge] != NONE &&
		    !flow_is_within(&function->flow, index,
				    flow_loop_of(&function->flow, block->to[edge])))
			block->edge_counters[edge] = take_counters(copier, 1);
}

/** Count, just before instruction @i of block @index. */
static void write_count(struct copier *copier, uint32_t index, uint32_t i, uint32_t counter)
{
	output_add_before(copier->out, copier->function->ops[i].listed->address);
	copier->machine->count(copier->out, counter, block_scratch(copier->function, index, i));
}

static uint64_t address_of_edge(const struct counted_function *function, uint32_t index,
				enum edge edge)
{
	const struct op *last = &function->ops[function->flow.blocks.items[index].end - 1];
	return edge == EDGE_TAKEN ? last->listed->target : last->listed->address + last->size;
}

static struct target target_of_edge(const struct copier *copier, uint32_t index, enum edge edge)
{
	uint32_t to = copier->function->blocks[index].to[edge];
	return to == NONE ? to_address(address_of_edge(copier->function, index, edge))
			  : to_label(copier->layouts[to].copy_labels);
}

/** Count @edge if it has a counter, and go along it unless its block is written @next. */
static void follow_edge(struct copier *copier, uint32_t index, enum edge edge, uint32_t next)
{
	const struct counted_function *function = copier->function;
	const struct counted_block *block = &function->blocks[index];
	if (block->edge_counters[edge] != NONE)
		write_count(copier, block->to[edge],
			    function->flow.blocks.items[block->to[edge]].first,
			    block->edge_counters[edge]);
	output_stand_for(copier->out, address_of_edge(function, index, edge));
	if (next == NONE || block->to[edge] != next)
		copier->machine->jump(copier->out, target_of_edge(copier, index, edge));
}

/**
 * Write instruction @i. If it ends block @index, a taken branch goes to @taken, and block @next is
 * written next.
 */
static void write_op(struct copier *copier, uint32_t index, uint32_t i, struct target taken,
		     uint32_t next)
{
	const struct op *op = &copier->function->ops[i];
	output_stand_for(copier->out, op->listed->address);
	if (op->role == OP_IN_PLACE) {
		copier->machine->jump(copier->out, to_address(op->listed->address));
		return;
	}
	if (op->listed->control == CONTROL_JUMP)
		copier->machine->jump(copier->out, taken);
	else if (op->listed->control == CONTROL_BRANCH)
		copier->machine->branch(copier->out, op, taken);
	else
		copier->machine->copy(copier->out, op);
	if (i + 1 == copier->function->flow.blocks.items[index].end &&
	    copier->function->blocks[index].has_edge[EDGE_NEXT])
		follow_edge(copier, index, EDGE_NEXT, next);
}

static struct target usual_taken(const struct copier *copier, uint32_t index)
{
	return copier->function->blocks[index].edge_counters[EDGE_TAKEN] != NONE
		       ? to_label(copier->layouts[index].taken_label)
		       : target_of_edge(copier, index, EDGE_TAKEN);
}

static void write_block(struct copier *copier, uint32_t index)
{
	const struct counted_function *function = copier->function;
	const struct block *block = &function->flow.blocks.items[index];
	const struct counted_block *own = &function->blocks[index];
	const struct block_layout *layout = &copier->layouts[index];
	struct output *out = copier->out;
	if (layout->first_op == NONE)
		return;
	output_stand_for(out, function->ops[layout->first_op].listed->address);
	if (block->is_header)
		copier->machine->align(out);
	for (uint32_t copy = 0; copy < layout->copies; copy++) {
		bool is_last = copy + 1 == layout->copies;
		output_set_label(out, layout->copy_labels + copy);
		for (uint32_t i = layout->first_op; i < block->end; i++) {
			if (copy == 0)
				output_set_label(out, copier->op_labels + i);
			if (i == own->counted_op && own->map != NONE) {
				output_add_before(out, function->ops[i].listed->address);
				copier->machine->count_and_sample(out, layout->first_counter + copy,
								  layout->carry_labels + copy);
			} else if (i == own->counted_op) {
				write_count(copier, index, i, layout->first_counter + copy);
			}
			write_op(copier, index, i,
				 is_last ? usual_taken(copier, index)
					 : to_label(layout->copy_labels + copy + 1),
				 is_last ? index + 1 : NONE);
		}
	}
}

/** Write the copy that every 256th run of a block takes, and which marks the addresses in use. */
static void write_marking_copy(struct copier *copier, uint32_t index)
{
	const struct counted_function *function = copier->function;
	const struct block_layout *layout = &copier->layouts[index];
	struct counted_block *block = &function->blocks[index];
	block->traffic_counters = take_counters(copier, TRAFFIC_COUNTERS);
	block->chunk_shift = traffic_chunk_shift(function, index, layout->copies);
	struct marking marking = {.map = block->map,
				  .chunk_shift = block->chunk_shift,
				  .capacity = function->cache_chunks,
				  .counters = block->traffic_counters};
	struct output *out = copier->out;
	uint32_t body = output_new_labels(out, 1);
	output_add_before(out, function->ops[layout->first_op].listed->address);
	for (uint32_t copy = 0; copy < layout->copies; copy++) {
		output_set_label(out, layout->carry_labels + copy);
		copier->machine->carry(out, layout->first_counter + copy);
		copier->machine->jump(out, to_label(body));
	}
	output_set_label(out, body);
	for (uint32_t i = layout->first_op; i < function->flow.blocks.items[index].end; i++) {
		const struct op *op = &function->ops[i];
		output_add_before(out, op->listed->address);
		if (traffic_needs_address(function, i)) {
			marking.last_chunk = traffic_starts_stream(function, i)
						     ? take_counters(copier, 1)
						     : NONE;
			copier->machine->mark_address(out, op, &marking);
		}
		write_op(copier, index, i, usual_taken(copier, index), NONE);
	}
}

/** Write code that counts, and goes on to the copy of instruction @i. Returns its offset. */
static uint32_t write_entry_stub(struct copier *copier, uint32_t index, uint32_t i,
				 uint32_t counter)
{
	uint32_t offset = (uint32_t)copier->out->code.length;
	write_count(copier, index, i, counter);
	copier->machine->jump(copier->out, to_label(copier->op_labels + i));
	return offset;
}

/** Write code that counts a call that has been made, and goes on to its callee. */
static uint32_t write_call_stub(struct copier *copier, const struct op *call, uint32_t counter)
{
	uint32_t offset = (uint32_t)copier->out->code.length;
	output_add_before(copier->out, call->listed->target);
	copier->machine->count(copier->out, counter, (struct scratch){.dead_register = NONE});
	copier->machine->jump(copier->out, to_address(call->listed->target));
	return offset;
}

static void add_patch(struct copier *copier, enum count_patch_kind kind, uint64_t address,
		      uint32_t target)
{
	uint32_t size = kind == COUNT_PATCH_SHORT_JUMP ? COUNT_SHORT_JUMP_SIZE
						       : copier->machine->patch_size;
	output_patch(copier->out, copier->binary,
		     (struct count_patch){.address = address,
					  .target = target,
					  .kind = (uint8_t)kind,
					  .size = (uint8_t)size});
}

static void write_probe(struct copier *copier, uint32_t index)
{
	const struct counted_block *block = &copier->function->blocks[index];
	const struct probe *probe = &block->probe;
	const struct op *op = &copier->function->ops[probe->op];
	uint64_t address = op->listed->address;
	if (probe->kind == PROBE_CALL) {
		add_patch(copier, COUNT_PATCH_CALL, address,
			  write_call_stub(copier, op, block->probe_counter));
		return;
	}
	uint32_t target = block->is_copied_whole
				  ? write_entry_stub(copier, index, probe->op, block->probe_counter)
				  : copier->out->labels.items[copier->op_labels + probe->op];
	if (probe->kind == PROBE_JUMP) {
		add_patch(copier, COUNT_PATCH_JUMP, address, target);
	} else if (probe->kind == PROBE_SHORT_JUMP) {
		add_patch(copier, COUNT_PATCH_SHORT_JUMP, address,
			  (uint32_t)(probe->relay - address - COUNT_SHORT_JUMP_SIZE));
		add_patch(copier, COUNT_PATCH_RELAY, probe->relay, target);
	} else {
		copier->out->puns.items[probe->pun].target = target;
		copier->out->puns.items[probe->pun].missing_counter = block->missing_counter;
	}
}

/** Write what a block needs outside the main line of code. */
static void write_extras(struct copier *copier, uint32_t index)
{
	const struct counted_function *function = copier->function;
	const struct counted_block *block = &function->blocks[index];
	if (block->edge_counters[EDGE_TAKEN] != NONE) {
		output_set_label(copier->out, copier->layouts[index].taken_label);
		follow_edge(copier, index, EDGE_TAKEN, NONE);
	}
	if (block->map != NONE)
		write_marking_copy(copier, index);
	if (block->probe.kind == PROBE_NONE)
		return;
	write_probe(copier, index);
	for (uint32_t i = block->probe.op + 1;
	     function->probes_every_op && i < function->flow.blocks.items[index].end; i++)
		if (function->ops[i].role == OP_PLAIN)
			add_patch(copier, COUNT_PATCH_JUMP, function->ops[i].listed->address,
				  write_entry_stub(copier, index, i,
						   function->first_side_counter + i));
}

void copy_function(struct counted_function *function, const struct binary *binary,
		   struct output *out, uint32_t *counters)
{
	uint32_t blocks = function->flow.blocks.count;
	AUTO_FREE struct block_layout *layouts = xcalloc(blocks, sizeof *layouts);
	struct copier copier = {.function = function,
				.machine = function->machine,
				.binary = binary,
				.out = out,
				.counters = counters,
				.op_labels = output_new_labels(out, function->flow.count),
				.layouts = layouts};
	if (function->probes_every_op)
		function->first_side_counter = take_counters(&copier, function->flow.count);
	void (*const stages[])(struct copier *, uint32_t) = {lay_out_block, write_block,
							     write_extras};
	for (size_t stage = 0; stage < COUNT_OF(stages); stage++)
		for (uint32_t index = 0; index < blocks; index++)
			if (function->blocks[index].is_code)
				stages[stage](&copier, index);
	output_resolve_labels(out);
}
