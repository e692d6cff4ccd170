#include "count/solve.h"

// Unknown counts come in short chains, so a few passes find all that can be found.
#define MAX_PASSES 32

typedef ARRAY(uint64_t *) flow_list;

/** Use that *@total and @extra make the sum of @flows. Returns whether that gave a new count. */
static bool balance(uint64_t *total, uint64_t extra, uint64_t *const *flows, uint32_t count)
{
	uint64_t sum = 0;
	uint32_t unknown = 0;
	for (uint32_t i = 0; i < count; i++) {
		unknown += *flows[i] == UNKNOWN;
		sum += *flows[i] == UNKNOWN ? 0 : *flows[i];
	}
	if (*total == UNKNOWN) {
		if (count && !unknown)
			*total = sum > extra ? sum - extra : 0;
		return count && !unknown;
	}
	// An exception, or a thread that was still running, can make the parts exceed the whole.
	uint64_t rest = *total + extra > sum ? *total + extra - sum : 0;
	if (!unknown || (unknown > 1 && rest))
		return false;
	for (uint32_t i = 0; i < count; i++)
		*flows[i] = *flows[i] == UNKNOWN ? rest : *flows[i];
	return true;
}

/** How often control jumped into the middle of block @index. */
static uint64_t side_entries(const struct counted_function *function, uint32_t index,
			     const uint64_t *counters)
{
	const struct block *block = &function->flow.blocks.items[index];
	uint64_t sum = 0;
	for (uint32_t i = block->first; function->first_side_counter != NONE && i < block->end; i++)
		sum += counters[function->first_side_counter + i];
	return sum;
}

static void read_counters(const struct counted_block *block, const uint64_t *counters,
			  struct block_count *count)
{
	for (uint32_t i = 0; i < block->counters; i++)
		count->seen += counters[block->first_counter + i];
	count->runs = block_is_exact(block) ? count->seen : UNKNOWN;
	count->entered = block->is_entry ? UNKNOWN : 0;
	for (enum way way = 0; way < WAYS; way++)
		count->ways[way] = !block->has_way[way] ? 0
				   : block->way_counters[way] == NONE
					   ? UNKNOWN
					   : counters[block->way_counters[way]];
}

struct block_count *solve_counts(const struct counted_function *function, const uint64_t *counters)
{
	uint32_t blocks = function->flow.blocks.count;
	struct block_count *counts = xcalloc(blocks, sizeof *counts);
	AUTO_FREE flow_list *inflows = xcalloc(blocks, sizeof *inflows);
	for (uint32_t index = 0; index < blocks; index++) {
		const struct counted_block *block = &function->blocks[index];
		read_counters(block, counters, &counts[index]);
		ARRAY_PUSH(&inflows[index], &counts[index].entered);
		for (enum way way = 0; way < WAYS; way++)
			if (block->to[way] != NONE)
				ARRAY_PUSH(&inflows[block->to[way]], &counts[index].ways[way]);
	}
	bool changed = true;
	for (int pass = 0; changed && pass < MAX_PASSES; pass++) {
		changed = false;
		for (uint32_t step = 0; step < blocks; step++) {
			uint32_t index = pass % 2 ? blocks - 1 - step : step;
			struct block_count *own = &counts[index];
			const bool *has_way = function->blocks[index].has_way;
			if (own->runs == UNKNOWN && function->blocks[index].is_only_returned_to &&
			    own[-1].runs != UNKNOWN) {
				own->runs = own->seen + own[-1].runs;
				changed = true;
			}
			changed |=
				balance(&own->runs, 0, inflows[index].items, inflows[index].count);
			if (has_way[WAY_NEXT] || has_way[WAY_TAKEN])
				changed |= balance(
					&own->runs, side_entries(function, index, counters),
					(uint64_t *[]){&own->ways[WAY_NEXT], &own->ways[WAY_TAKEN]},
					WAYS);
		}
	}
	for (uint32_t index = 0; index < blocks; index++) {
		counts[index].runs = counts[index].runs < counts[index].seen ? counts[index].seen
									     : counts[index].runs;
		free(inflows[index].items);
	}
	return counts;
}
