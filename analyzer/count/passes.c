// A loop may have several versions in the code. Their passes add up. Their entries add up only
// among versions that do the same work in a pass, which are copies that unrolling made. Other
// versions, such as a vector loop and its remainder, run one after the other, so the one with most
// entries counts.

#include "count/passes.h"

static uint64_t plus(uint64_t a, uint64_t b)
{
	return a == UNKNOWN || b == UNKNOWN ? UNKNOWN : a + b;
}

static uint64_t minus(uint64_t a, uint64_t b)
{
	return a == UNKNOWN || b == UNKNOWN ? UNKNOWN : a > b ? a - b : 0;
}

struct cycle_facts {
	uint64_t entries;
	uint64_t shape; // equal for cycles whose blocks do the same work
};

static struct cycle_facts facts_of(const struct counted_function *function,
				   const struct block_count *counts, uint32_t header)
{
	const struct flow *flow = &function->flow;
	struct cycle_facts facts = {.entries = header == 0 ? counts[0].entered : 0};
	for (uint32_t index = 0; index < flow->blocks.count; index++) {
		bool is_inside = flow_is_within(flow, index, header);
		for (enum edge edge = 0; edge < EDGES && !is_inside; edge++) {
			uint32_t to = function->blocks[index].to[edge];
			if (to != NONE && flow_is_within(flow, to, header))
				facts.entries = plus(facts.entries, counts[index].edges[edge]);
		}
		for (uint32_t i = flow->blocks.items[index].first;
		     is_inside && i < flow->blocks.items[index].end; i++)
			facts.shape +=
				map_pair(function->ops[i].work.flops, function->ops[i].work.stored);
	}
	return facts;
}

/** How often @header ran only to find that the loop is over, as in code that tests at the top. */
static uint64_t idle_tests(const struct counted_function *function,
			   const struct block_count *counts, uint32_t header)
{
	const struct block *block = &function->flow.blocks.items[header];
	const uint32_t *to = function->blocks[header].to;
	for (uint32_t i = block->first; i < block->end; i++)
		if (function->ops[i].work.flops || function->ops[i].work.stored)
			return 0;
	for (enum edge edge = 0; edge < EDGES && to[EDGE_TAKEN] != header; edge++)
		if (to[edge] != NONE && !flow_is_within(&function->flow, to[edge], header) &&
		    counts[header].edges[edge] != UNKNOWN)
			return counts[header].edges[edge];
	return 0;
}

void passes_of_loop(const struct counted_function *function, const struct block_count *counts,
		    const uint32_t *loop_of, uint32_t loop, uint64_t *iterations, uint64_t *entries)
{
	const struct flow *flow = &function->flow;
	AUTO_ARRAY ARRAY(struct cycle_facts) versions = {0};
	*iterations = *entries = 0;
	for (uint32_t header = 0; header < flow->blocks.count; header++) {
		const struct block *block = &flow->blocks.items[header];
		if (!block->is_header || loop_of[block->first] != loop || !counts[header].runs)
			continue;
		struct cycle_facts facts = facts_of(function, counts, header);
		// A `continue` may give a loop an inner cycle, whose first pass is the outer one's.
		bool is_inner = block->outer != NONE &&
				loop_of[flow->blocks.items[block->outer].first] == loop;
		*iterations =
			plus(*iterations, minus(counts[header].runs,
						is_inner ? facts.entries
							 : idle_tests(function, counts, header)));
		if (!is_inner)
			ARRAY_PUSH(&versions, facts);
	}
	ARRAY_EACH(version, &versions) {
		uint64_t sum = 0;
		ARRAY_EACH(other, &versions)
			sum = plus(sum, other->shape == version->shape ? other->entries : 0);
		*entries = sum > *entries ? sum : *entries;
	}
}
