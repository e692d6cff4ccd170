// The nesting comes from one depth-first search: Wei, Mao, Zou and Chen, "A New Algorithm for
// Identifying Loops in Decompilation" (2007).

#include "code/flow.h"

uint32_t flow_find(const struct flow *flow, uint64_t address)
{
	uint32_t low = 0;
	for (uint32_t high = flow->count; low < high;) {
		uint32_t middle = low + (high - low) / 2;
		if (flow->instructions[middle].address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low < flow->count && flow->instructions[low].address == address ? low : NONE;
}

/** Split the code into blocks. Padding that nothing reaches is marked in @dead. */
static void cut_blocks(struct flow *flow, const bool *starts, bool *dead)
{
	AUTO_FREE bool *targeted = xcalloc(flow->count, sizeof *targeted);
	for (uint32_t i = 0; i < flow->count; i++) {
		const struct instruction *at = &flow->instructions[i];
		uint32_t target =
			control_has_target(at->control) ? flow_find(flow, at->target) : NONE;
		if (target != NONE)
			targeted[target] = true;
		targeted[i] |= starts && starts[i];
	}
	for (uint32_t i = 0; i < flow->count; i++) {
		enum control before = i ? flow->instructions[i - 1].control : CONTROL_BRANCH;
		bool entered = control_falls_through(before) && !(i && dead[i - 1]);
		dead[i] = !entered && !targeted[i] &&
			  flow->instructions[i].control == CONTROL_PADDING;
		if (targeted[i] || !entered || before == CONTROL_BRANCH)
			ARRAY_PUSH(&flow->blocks, (struct block){.first = i, .outer = NONE});
		flow->block_of[i] = flow->blocks.count - 1;
		flow->blocks.items[flow->block_of[i]].end = i + 1;
	}
}

static void link_blocks(struct flow *flow, const bool *dead)
{
	AUTO_FREE bool *reached = xcalloc(flow->blocks.count, sizeof *reached);
	struct block *dispatch = NULL;
	ARRAY_EACH(block, &flow->blocks) {
		const struct instruction *last = &flow->instructions[block->end - 1];
		uint32_t target =
			control_has_target(last->control) ? flow_find(flow, last->target) : NONE;
		if (control_falls_through(last->control) && block->end < flow->count &&
		    !dead[block->first])
			ARRAY_PUSH(&block->successors, flow->block_of[block->end]);
		if (target != NONE)
			ARRAY_PUSH(&block->successors, flow->block_of[target]);
		block->leaves = control_has_target(last->control) && target == NONE;
		ARRAY_EACH(successor, &block->successors)
			reached[*successor] = true;
		if (!dispatch && last->control == CONTROL_INDIRECT)
			dispatch = block;
	}
	// Jump tables are not read. A block that nothing else leads to is assumed to be a case of
	// the nearest indirect jump above it.
	for (uint32_t index = 1; dispatch && index < flow->blocks.count; index++) {
		struct block *block = &flow->blocks.items[index];
		if (!reached[index] && !dead[block->first])
			ARRAY_PUSH(&dispatch->successors, index);
		if (flow->instructions[block->end - 1].control == CONTROL_INDIRECT)
			dispatch = block;
	}
}

struct visit {
	bool seen;
	uint32_t depth; // on the search's path, from 1; 0 when off it
	uint32_t from;
	uint32_t next_successor;
};

/** Insert @header into the chain of loop headers around @block, which is ordered by depth. */
static void add_header(struct block *blocks, const struct visit *visits, uint32_t block,
		       uint32_t header)
{
	while (header != NONE && block != header) {
		uint32_t outer = blocks[block].outer;
		if (outer == NONE || visits[outer].depth < visits[header].depth) {
			blocks[block].outer = header;
			block = header;
			header = outer;
		} else {
			block = outer;
		}
	}
}

static void search(struct block *blocks, struct visit *visits, uint32_t root)
{
	visits[root] = (struct visit){.seen = true, .depth = 1, .from = NONE};
	for (uint32_t at = root; at != NONE;) {
		struct visit *visit = &visits[at];
		if (visit->next_successor == blocks[at].successors.count) {
			visit->depth = 0;
			if (visit->from != NONE)
				add_header(blocks, visits, visit->from, blocks[at].outer);
			at = visit->from;
			continue;
		}
		uint32_t to = blocks[at].successors.items[visit->next_successor++];
		if (!visits[to].seen) {
			visits[to] =
				(struct visit){.seen = true, .depth = visit->depth + 1, .from = at};
			at = to;
			continue;
		}
		blocks[to].is_header |= visits[to].depth > 0;
		while (to != NONE && !visits[to].depth)
			to = blocks[to].outer;
		add_header(blocks, visits, at, to);
	}
}

void flow_init(struct flow *flow, const struct instruction *instructions, uint32_t count)
{
	flow_init_with(flow, instructions, count, NULL);
}

void flow_init_with(struct flow *flow, const struct instruction *instructions, uint32_t count,
		    const bool *starts)
{
	*flow = (struct flow){.instructions = instructions,
			      .count = count,
			      .block_of = xcalloc(count, sizeof(uint32_t))};
	AUTO_FREE bool *dead = xcalloc(count, sizeof *dead);
	cut_blocks(flow, starts, dead);
	link_blocks(flow, dead);
	AUTO_FREE struct visit *visits = xcalloc(flow->blocks.count, sizeof *visits);
	for (uint32_t block = 0; block < flow->blocks.count; block++)
		if (!visits[block].seen)
			search(flow->blocks.items, visits, block);
}

void flow_fini(struct flow *flow)
{
	ARRAY_EACH(block, &flow->blocks)
		free(block->successors.items);
	free(flow->blocks.items);
	free(flow->block_of);
}

bool flow_is_within(const struct flow *flow, uint32_t block, uint32_t header)
{
	while (block != NONE && block != header)
		block = flow->blocks.items[block].outer;
	return block == header;
}

bool flow_is_exit(const struct flow *flow, uint32_t block)
{
	const struct block *own = &flow->blocks.items[block];
	uint32_t loop = flow_loop_of(flow, block);
	if (loop == NONE || flow->instructions[own->end - 1].control != CONTROL_BRANCH)
		return false;
	ARRAY_EACH(successor, &own->successors)
		if (!flow_is_within(flow, *successor, loop))
			return true;
	return own->leaves;
}
