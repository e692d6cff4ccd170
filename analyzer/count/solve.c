#include "count/solve.h"

// Unknown counts come in short chains, so a few passes find all that can be found.
#define MAX_PASSES 32

typedef ARRAY(uint64_t *) part_list;

/** The equations of one function: a block's runs are the sum of its inflows, and of its outflows.
 */
struct network {
	const struct counted_function *function;
	struct block_count *counts;
	part_list *inflows; // by block
	bool has_values;    // If false, only whether a count is known has a meaning.
	bool has_changed;
	bool has_contradiction;
};

static struct network network_new(const struct counted_function *function,
				  struct block_count *counts, bool has_values)
{
	uint32_t blocks = function->flow.blocks.count;
	part_list *inflows = xcalloc(blocks, sizeof *inflows);
	for (uint32_t index = 0; index < blocks; index++) {
		const struct counted_block *block = &function->blocks[index];
		ARRAY_PUSH(&inflows[index], &counts[index].entered);
		for (enum edge edge = 0; edge < EDGES; edge++)
			if (block->to[edge] != NONE)
				ARRAY_PUSH(&inflows[block->to[edge]], &counts[index].edges[edge]);
	}
	return (struct network){.function = function,
				.counts = counts,
				.inflows = inflows,
				.has_values = has_values};
}

static void network_fini(struct network *network)
{
	for (uint32_t index = 0; index < network->function->flow.blocks.count; index++)
		free(network->inflows[index].items);
	free(network->inflows);
}

static uint64_t sum_known(uint64_t *const *parts, uint32_t count, uint32_t *unknown)
{
	uint64_t sum = 0;
	*unknown = 0;
	for (uint32_t i = 0; i < count; i++) {
		*unknown += *parts[i] == UNKNOWN;
		sum += *parts[i] == UNKNOWN ? 0 : *parts[i];
	}
	return sum;
}

/** Use that *@total is the sum of @count @parts. */
static void balance(struct network *network, uint64_t *total, uint64_t *const *parts,
		    uint32_t count)
{
	uint32_t unknown;
	uint64_t sum = sum_known(parts, count, &unknown);
	if (*total == UNKNOWN) {
		if (!unknown)
			*total = sum;
		network->has_changed |= !unknown;
		return;
	}
	network->has_contradiction |= sum > *total || (!unknown && sum != *total);
	uint64_t rest = *total > sum ? *total - sum : 0;
	// No count is negative, so if nothing is left over, any number of parts are 0.
	if (!unknown || (unknown > 1 && (rest || !network->has_values)))
		return;
	for (uint32_t i = 0; i < count; i++)
		*parts[i] = *parts[i] == UNKNOWN ? rest : *parts[i];
	network->has_changed = true;
}

/** Nothing flows around a cycle that nothing flows into, which the equations alone cannot tell. */
static void zero_unreached(struct network *network)
{
	uint32_t blocks = network->function->flow.blocks.count;
	AUTO_FREE bool *is_reached = xcalloc(blocks, sizeof *is_reached);
	AUTO_ARRAY index_list open = {0};
	for (uint32_t index = 0; index < blocks; index++) {
		const struct block_count *count = &network->counts[index];
		// A pun that only some processes lack has taken passes, whatever led to it.
		if (count->entered || (count->left && count->left != UNKNOWN))
			ARRAY_PUSH(&open, index);
	}
	while (open.count) {
		uint32_t index = open.items[--open.count];
		if (is_reached[index])
			continue;
		is_reached[index] = true;
		for (enum edge edge = 0; edge < EDGES; edge++)
			if (network->counts[index].edges[edge] &&
			    network->function->blocks[index].to[edge] != NONE)
				ARRAY_PUSH(&open, network->function->blocks[index].to[edge]);
	}
	for (uint32_t index = 0; index < blocks; index++)
		if (!is_reached[index] && network->counts[index].runs == UNKNOWN)
			network->counts[index] = (struct block_count){0};
}

static void network_solve(struct network *network)
{
	uint32_t blocks = network->function->flow.blocks.count;
	network->has_changed = true;
	for (int pass = 0; network->has_changed && pass < MAX_PASSES; pass++) {
		network->has_changed = false;
		for (uint32_t step = 0; step < blocks; step++) {
			uint32_t index = pass % 2 ? blocks - 1 - step : step;
			struct block_count *own = &network->counts[index];
			const part_list *inflows = &network->inflows[index];
			balance(network, &own->runs, inflows->items, inflows->count);
			balance(network, &own->runs,
				(uint64_t *[]){&own->left, &own->edges[EDGE_NEXT],
					       &own->edges[EDGE_TAKEN]},
				1 + EDGES);
		}
	}
}

/**
 * What is known of a block in the original. Its probe took @probed passes, which are all of them if
 * it @is_probed.
 */
static struct block_count original_count(const struct counted_block *block, bool is_probed,
					 uint64_t probed)
{
	if (!block->is_code)
		return (struct block_count){0};
	struct block_count count = {.runs = is_probed ? probed : UNKNOWN,
				    .entered =
					    block->is_entry || block->is_return_site ? UNKNOWN : 0,
				    .left = UNKNOWN};
	for (enum edge edge = 0; edge < EDGES; edge++) {
		if (!is_probed && block_has_plain_edge(block, edge)) {
			count.edges[edge] = UNKNOWN;
			count.left = probed;
		}
	}
	return count;
}

bool *solve_foresee(const struct counted_function *function)
{
	uint32_t blocks = function->flow.blocks.count;
	AUTO_FREE struct block_count *counts = xcalloc(blocks, sizeof *counts);
	for (uint32_t index = 0; index < blocks; index++) {
		const struct counted_block *block = &function->blocks[index];
		counts[index] = original_count(block, block->probe.kind != PROBE_NONE, 0);
	}
	AUTO(network_fini) struct network network = network_new(function, counts, false);
	zero_unreached(&network);
	network_solve(&network);
	bool *is_solvable = xcalloc(blocks, sizeof *is_solvable);
	for (uint32_t index = 0; index < blocks; index++)
		is_solvable[index] = counts[index].runs != UNKNOWN;
	return is_solvable;
}

/** What the counters of one block say. */
struct reading {
	uint64_t copied; // passes that came to its start in the copy
	uint64_t probed; // passes that its probe took from the original
	uint64_t sides;  // jumps to its middle, where every instruction is a probe
};

static struct reading read_counters(const struct counted_function *function, uint32_t index,
				    const uint64_t *counters)
{
	const struct counted_block *block = &function->blocks[index];
	const struct block *own = &function->flow.blocks.items[index];
	struct reading reading = {0};
	if (!block->is_code)
		return reading;
	uint64_t passes = 0, joined = 0; // Passes that join before the counter are counted again.
	for (uint32_t i = 0; i < block->counters; i++)
		passes += counters[block->first_counter + i];
	for (uint32_t i = own->first; function->probes_every_op && i < own->end; i++) {
		reading.sides += counters[function->first_side_counter + i];
		joined += i <= block->counted_op ? counters[function->first_side_counter + i] : 0;
	}
	if (block->probe.kind != PROBE_NONE) {
		reading.probed = counters[block->probe_counter];
		if (block->probe.kind != PROBE_CALL && block->probe.op <= block->counted_op)
			joined += reading.probed;
	}
	// A thread that was still running may have passed one counter and not the next.
	reading.copied = passes > joined ? passes - joined : 0;
	if (block->probe.kind == PROBE_CALL)
		reading.probed -= reading.copied < reading.probed ? reading.copied : reading.probed;
	return reading;
}

/** A call that never ran has not returned. Returns whether that was news. */
static bool rule_out_returns(const struct counted_function *function, struct block_count *original,
			     const struct reading *readings)
{
	bool is_news = false;
	for (uint32_t index = 1; index < function->flow.blocks.count; index++) {
		const struct counted_block *block = &function->blocks[index];
		if (block->is_return_site && !block->is_entry &&
		    original[index].entered == UNKNOWN && !original[index - 1].runs &&
		    !readings[index - 1].copied) {
			original[index].entered = 0;
			is_news = true;
		}
	}
	return is_news;
}

static void solve_original(struct function_counts *counts, const struct counted_function *function,
			   const struct reading *readings)
{
	AUTO(network_fini) struct network network = network_new(function, counts->original, true);
	// Each of the three steps can give the others something new.
	for (int pass = 0; pass < MAX_PASSES; pass++) {
		zero_unreached(&network);
		network_solve(&network);
		if (!rule_out_returns(function, counts->original, readings) && pass)
			break;
	}
	counts->contradicts_entries = network.has_contradiction;
	for (uint32_t index = 0; index < function->flow.blocks.count; index++) {
		const part_list *inflows = &network.inflows[index];
		uint64_t runs = counts->original[index].runs;
		if (runs == UNKNOWN)
			runs = sum_known(inflows->items, inflows->count, &(uint32_t){0});
		counts->least_runs[index] =
			readings[index].copied +
			(runs > readings[index].probed ? runs : readings[index].probed);
	}
}

/** What is known of block @index in the copy and the original together. */
static struct block_count whole_count(const struct function_counts *counts,
				      const struct counted_function *function, uint32_t index,
				      uint64_t sides, const uint64_t *counters)
{
	const struct counted_block *block = &function->blocks[index];
	const struct block_count *original = &counts->original[index];
	if (!block->is_code)
		return (struct block_count){0};
	// What the original has for a return site's entries are both its entries and its returns.
	struct block_count count = {.runs = original->runs == UNKNOWN ? UNKNOWN
								      : counts->least_runs[index],
				    .entered = !block->is_entry        ? 0
					       : block->is_return_site ? UNKNOWN
								       : original->entered,
				    .left = UNKNOWN};
	for (enum edge edge = 0; edge < EDGES; edge++) {
		if (!block->has_edge[edge])
			continue;
		count.edges[edge] = UNKNOWN;
		if (block->edge_counters[edge] != NONE && original->edges[edge] != UNKNOWN)
			count.edges[edge] =
				counters[block->edge_counters[edge]] + original->edges[edge];
		else if (!block->has_edge[!edge] && count.runs != UNKNOWN)
			count.edges[edge] = count.runs + sides;
		count.left = sides ? UNKNOWN : 0;
	}
	uint32_t next = block->to[EDGE_NEXT];
	if (block->ends_in_place && next != NONE && !function->blocks[next].is_entry &&
	    counts->original[next].entered != UNKNOWN) {
		count.edges[EDGE_NEXT] = counts->original[next].entered;
		count.left = UNKNOWN;
	}
	return count;
}

void function_counts_init(struct function_counts *counts, const struct counted_function *function,
			  const uint64_t *counters)
{
	uint32_t blocks = function->flow.blocks.count;
	*counts =
		(struct function_counts){.original = xcalloc(blocks, sizeof *counts->original),
					 .all = xcalloc(blocks, sizeof *counts->all),
					 .least_runs = xcalloc(blocks, sizeof *counts->least_runs),
					 .is_probed = xcalloc(blocks, sizeof *counts->is_probed)};
	AUTO_FREE struct reading *readings = xcalloc(blocks, sizeof *readings);
	for (uint32_t index = 0; index < blocks; index++) {
		const struct counted_block *block = &function->blocks[index];
		readings[index] = read_counters(function, index, counters);
		counts->is_probed[index] = block->probe.kind == PROBE_PUN
						   ? !counters[block->missing_counter]
						   : block->probe.kind != PROBE_NONE;
		counts->original[index] =
			original_count(block, counts->is_probed[index], readings[index].probed);
	}
	solve_original(counts, function, readings);
	for (uint32_t index = 0; index < blocks; index++)
		counts->all[index] =
			whole_count(counts, function, index, readings[index].sides, counters);
	AUTO(network_fini) struct network network = network_new(function, counts->all, true);
	network_solve(&network);
}

void function_counts_fini(struct function_counts *counts)
{
	free(counts->original);
	free(counts->all);
	free(counts->least_runs);
	free(counts->is_probed);
}
