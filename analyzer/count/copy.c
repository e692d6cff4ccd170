#include "count/copy.h"

#include "count/probes.h"

// An increment has to wait for the one before it, which would slow a tight loop several times over.
// So such a loop is copied a few times in a row, each copy with a counter of its own.
#define TIGHT_INSTRUCTIONS 10
#define TIGHT_COPIES 4

/** A block's labels. Each instruction has one too, for its first copy. */
struct block_labels {
	uint32_t copies;  // the first of as many as there are copies
	uint32_t carries; // the same, for where each goes to sample
	uint32_t taken;   // for where a taken branch is counted
	uint32_t counted; // this is no label, but the instruction before which the count is made
};

struct copier {
	struct counted_function *function;
	const struct machine *machine;
	struct output *out;
	uint32_t *counters;
	uint32_t op_labels;
	struct block_labels *labels;
	ARRAY(struct count_patch) patches; // with labels for targets
};

static uint32_t copies_of(const struct counted_function *function, uint32_t index)
{
	const struct block *block = &function->flow.blocks.items[index];
	return function->blocks[index].to[WAY_TAKEN] == index &&
			       block->end - block->first <= TIGHT_INSTRUCTIONS
		       ? TIGHT_COPIES
		       : 1;
}

static bool is_probed_by_call(const struct counted_function *function, uint32_t index)
{
	uint32_t probe = function->blocks[index].probe;
	return probe != NONE && function->ops[probe].is_direct_call;
}

/** The best place for a count has free flags, and comes after the probe. */
static uint32_t place_count(const struct counted_function *function, uint32_t index)
{
	const struct block *block = &function->flow.blocks.items[index];
	const struct counted_block *own = &function->blocks[index];
	if (is_probed_by_call(function, index))
		return NONE;
	if (own->map != NONE)
		return block->first;
	uint32_t probe = own->probe == NONE ? block->first : own->probe;
	if (!block_needs_flags(function, index, probe))
		return probe;
	for (uint32_t i = probe; i < block->end; i++)
		if (function->ops[i].sets_flags && !function->ops[i].reads_flags)
			return i;
	return own->needs_flags ? probe : block->first;
}

static void assign_counters(struct copier *copier, uint32_t index)
{
	struct counted_function *function = copier->function;
	struct counted_block *block = &function->blocks[index];
	uint32_t copies = copies_of(function, index);
	if (block->needs_flags || is_probed_by_call(function, index))
		block->map = NONE;
	struct block_labels *labels = &copier->labels[index];
	labels->copies = output_new_labels(copier->out, copies);
	labels->carries = output_new_labels(copier->out, copies);
	labels->taken = output_new_labels(copier->out, 1);
	labels->counted = place_count(function, index);

	// One more counter serves the runs that come from the probe, if they would miss the others.
	block->first_counter = *copier->counters;
	block->counters = copies + (block->probe != NONE && labels->counted < block->probe);
	*copier->counters += block->counters;
	for (enum way way = 0; way < WAYS && block->has_way[WAY_NEXT] && block->has_way[WAY_TAKEN];
	     way++)
		if (block->to[way] != NONE && block_is_exact(block) &&
		    !flow_is_within(&function->flow, index,
				    flow_loop_of(&function->flow, block->to[way])))
			block->way_counters[way] = (*copier->counters)++;
}

static uint64_t address_of_way(const struct counted_function *function, uint32_t index,
			       enum way way)
{
	const struct op *last = &function->ops[function->flow.blocks.items[index].end - 1];
	return way == WAY_TAKEN ? last->listed->target : last->listed->address + last->size;
}

static struct target target_of_way(const struct copier *copier, uint32_t index, enum way way)
{
	uint32_t to = copier->function->blocks[index].to[way];
	return to == NONE ? to_address(address_of_way(copier->function, index, way))
			  : to_label(copier->labels[to].copies);
}

/** Count @way if it has a counter, and go along it unless its block is written @next. */
static void follow_way(struct copier *copier, uint32_t index, enum way way, uint32_t next)
{
	const struct counted_block *block = &copier->function->blocks[index];
	output_stand_for(copier->out, address_of_way(copier->function, index, way));
	if (block->way_counters[way] != NONE)
		copier->machine->count(copier->out, block->way_counters[way],
				       !copier->function->blocks[block->to[way]].needs_flags);
	if (next == NONE || block->to[way] != next)
		copier->machine->jump(copier->out, target_of_way(copier, index, way));
}

/** Write @op. If it ends block @index, a taken branch goes to @taken, and block @next comes next.
 */
static void write_op(struct copier *copier, uint32_t index, uint32_t i, struct target taken,
		     uint32_t next)
{
	const struct op *op = &copier->function->ops[i];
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
	    copier->function->blocks[index].has_way[WAY_NEXT])
		follow_way(copier, index, WAY_NEXT, next);
}

static struct target usual_taken(const struct copier *copier, uint32_t index)
{
	return copier->function->blocks[index].way_counters[WAY_TAKEN] != NONE
		       ? to_label(copier->labels[index].taken)
		       : target_of_way(copier, index, WAY_TAKEN);
}

static void write_block(struct copier *copier, uint32_t index)
{
	const struct counted_function *function = copier->function;
	const struct block *block = &function->flow.blocks.items[index];
	const struct counted_block *own = &function->blocks[index];
	const struct block_labels *labels = &copier->labels[index];
	struct output *out = copier->out;
	output_stand_for(out, function->ops[block->first].listed->address);
	if (block->is_header)
		copier->machine->align(out);
	for (uint32_t copy = 0, copies = copies_of(function, index); copy < copies; copy++) {
		bool is_last = copy + 1 == copies;
		output_set_label(out, labels->copies + copy);
		for (uint32_t i = block->first; i < block->end; i++) {
			if (copy == 0)
				output_set_label(out, copier->op_labels + i);
			output_stand_for(out, function->ops[i].listed->address);
			if (i == labels->counted && own->map != NONE)
				copier->machine->count_and_sample(out, own->first_counter + copy,
								  labels->carries + copy);
			else if (i == labels->counted)
				copier->machine->count(out, own->first_counter + copy,
						       !block_needs_flags(function, index, i));
			write_op(copier, index, i,
				 is_last ? usual_taken(copier, index)
					 : to_label(labels->copies + copy + 1),
				 is_last ? index + 1 : NONE);
		}
	}
}

/** Write the copy that every 256th run of a block takes, and which marks the addresses in use. */
static void write_sampling_copy(struct copier *copier, uint32_t index)
{
	const struct counted_function *function = copier->function;
	const struct block *block = &function->flow.blocks.items[index];
	struct output *out = copier->out;
	uint32_t body = output_new_labels(out, 1);
	output_stand_for(out, function->ops[block->first].listed->address);
	for (uint32_t copy = 0; copy < copies_of(function, index); copy++) {
		output_set_label(out, copier->labels[index].carries + copy);
		copier->machine->carry(out, function->blocks[index].first_counter + copy);
		copier->machine->jump(out, to_label(body));
	}
	output_set_label(out, body);
	for (uint32_t i = block->first; i < block->end; i++) {
		const struct op *op = &function->ops[i];
		output_stand_for(out, op->listed->address);
		if (op->work.loaded || op->work.stored)
			copier->machine->mark_address(out, op, function->blocks[index].map);
		write_op(copier, index, i, usual_taken(copier, index), NONE);
	}
}

/** Patch instruction @i to lead to its copy, or on to what it calls; by way of @counter, if any. */
static void add_patch(struct copier *copier, uint32_t index, uint32_t i, uint32_t counter)
{
	const struct op *op = &copier->function->ops[i];
	struct output *out = copier->out;
	uint64_t relay = copier->function->blocks[index].relay;
	if (relay) {
		struct count_patch hop = {op->listed->address,
					  (uint32_t)(relay - op->listed->address - HOP_SIZE),
					  COUNT_PATCH_HOP, .size = HOP_SIZE};
		memcpy(hop.original, op->bytes, hop.size);
		ARRAY_PUSH(&out->patches, hop);
	}
	struct count_patch patch = {relay ? relay : op->listed->address, copier->op_labels + i,
				    op->is_direct_call ? COUNT_PATCH_CALL : COUNT_PATCH_JUMP,
				    .size = (uint8_t)copier->machine->patch_size};
	memcpy(patch.original, op->bytes + (int64_t)(patch.address - op->listed->address),
	       patch.size);
	if (counter != NONE) {
		struct target onward = op->is_direct_call ? to_address(op->listed->target)
							  : to_label(patch.target);
		output_set_label(out, patch.target = output_new_labels(out, 1));
		output_stand_for(out,
				 op->is_direct_call ? op->listed->target : op->listed->address);
		copier->machine->count(out, counter,
				       !block_needs_flags(copier->function, index, i));
		copier->machine->jump(out, onward);
	}
	ARRAY_PUSH(&copier->patches, patch);
}

/** Write what a block needs outside the main line of code. */
static void write_extras(struct copier *copier, uint32_t index)
{
	const struct counted_function *function = copier->function;
	const struct counted_block *block = &function->blocks[index];
	if (block->way_counters[WAY_TAKEN] != NONE) {
		output_set_label(copier->out, copier->labels[index].taken);
		follow_way(copier, index, WAY_TAKEN, NONE);
	}
	if (block->map != NONE)
		write_sampling_copy(copier, index);
	if (block->probe == NONE)
		return;
	bool counts =
		is_probed_by_call(function, index) || copier->labels[index].counted < block->probe;
	add_patch(copier, index, block->probe,
		  counts ? block->first_counter + block->counters - 1 : NONE);
	for (uint32_t i = block->probe + 1;
	     function->first_side_counter != NONE && i < function->flow.blocks.items[index].end;
	     i++)
		if (function->ops[i].role == OP_PLAIN)
			add_patch(copier, index, i, function->first_side_counter + i);
}

void copy_function(struct counted_function *function, struct output *out, uint32_t *counters)
{
	uint32_t blocks = function->flow.blocks.count;
	AUTO_FREE struct block_labels *labels = xcalloc(blocks, sizeof *labels);
	struct copier copier = {function,
				function->machine,
				out,
				counters,
				output_new_labels(out, function->flow.count),
				.labels = labels};
	if (function->has_indirect_jump && !function->machine->read_table) {
		function->first_side_counter = *counters;
		*counters += function->flow.count;
	}
	void (*const stages[])(struct copier *, uint32_t) = {assign_counters, write_block,
							     write_extras};
	for (size_t stage = 0; stage < COUNT_OF(stages); stage++)
		for (uint32_t index = 0; index < blocks; index++)
			if (!function->blocks[index].is_dead)
				stages[stage](&copier, index);
	ARRAY_EACH(patch, &copier.patches) {
		patch->target = out->labels.items[patch->target];
		ARRAY_PUSH(&out->patches, *patch);
	}
	free(copier.patches.items);
	output_resolve_labels(out);
}
