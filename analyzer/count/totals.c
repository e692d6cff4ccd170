#include "count/totals.h"

#include "count/passes.h"
#include "loops/nest.h"
#include "names/regions.h"
#include "profile/reader.h"

#include <math.h>

#define SVE_GRANULE 16

static const char *const status_reasons[COUNT_STATUSES] = {
	[COUNT_NOT_LOADED] = "the counting run did not load its library",
	[COUNT_TOO_LATE] = "its library was loaded in a way that counting cannot follow",
	[COUNT_NO_ROOM] = "there was no free memory near its code",
	[COUNT_NOT_WRITABLE] = "the system does not let its code be made writable",
	[COUNT_CODE_DIFFERS] = "something else had changed its code in memory",
	[COUNT_OTHER_BUILD] = "the counting run had another build of its library",
};

/** A record that is being added up. */
struct sum {
	struct profile_work work;
	uint64_t most_bytes; // of any one instruction; the loop of that one gives the footprint
};

typedef ARRAY(struct sum) sum_list;

struct totals {
	struct counting *counting;
	const struct count_results *results;
	struct sources sources;
	sum_list frames;
	struct map by_frame;
	sum_list loops;
};

static void totals_fini(struct totals *totals)
{
	sources_fini(&totals->sources);
	free(totals->frames.items);
	map_fini(&totals->by_frame);
	free(totals->loops.items);
}

static struct sum new_sum(const struct totals *totals, uint32_t frame, uint64_t address)
{
	const char *shortfall = totals->results->shortfall;
	return (struct sum){.work = {frame, address, .counted = true, .reason = shortfall,
				     .lacks_flops = shortfall, .lacks_bytes = shortfall,
				     .calls = UNKNOWN, .iterations = UNKNOWN, .entries = UNKNOWN}};
}

static struct sum *frame_sum(struct totals *totals, uint32_t frame)
{
	uint32_t *index = map_at(&totals->by_frame, frame);
	if (*index == NONE)
		*index = ARRAY_PUSH(&totals->frames, new_sum(totals, frame, 0));
	return &totals->frames.items[*index];
}

static void add_op(const struct totals *totals, struct sum *sum, const struct op *op, uint64_t runs,
		   bool is_exact, uint32_t map)
{
	struct profile_work *work = &sum->work;
	uint64_t units =
		runs * (op->work.is_scalable ? totals->results->vector_bytes / SVE_GRANULE : 1);
	uint64_t bytes = units * (op->work.loaded + op->work.stored);
	work->flops += units * op->work.flops;
	work->bytes_loaded += units * op->work.loaded;
	work->bytes_stored += units * op->work.stored;
	work->instructions += runs;
	for (enum mix_part width = MIX_SCALAR; width <= MIX_SVE; width++)
		work->arithmetic[width] += op->listed->parts & 1u << width ? runs : 0;
	work->is_masked |= runs && op->work.is_masked;
	if (map != NONE && bytes > sum->most_bytes) {
		sum->most_bytes = bytes;
		work->footprint_bytes =
			(uint64_t)(totals->results->footprint_bytes[map] /
				   fmax((double)totals->counting->profile->summary.hosts, 1));
	}
	if (!is_exact) {
		work->lacks_flops |= op->work.flops > 0;
		work->lacks_bytes |= op->work.loaded || op->work.stored;
		work->reason = work->reason ? work->reason
					    : "it has a block that is too short to be counted";
	} else if (runs && op->work.moves_more) {
		work->lacks_bytes = true;
		work->reason =
			work->reason
				? work->reason
				: "it copies or fills whole stretches of memory in one instruction";
	}
}

/** The frame of a scope, which is added to the profile if no sample fell in it. */
static uint32_t frame_of_scope(struct counting *counting, const struct counted_function *function,
			       struct places *places, uint32_t index, struct map *known)
{
	uint32_t frame = index ? map_get(known, index) : function->hot->frame;
	if (frame != NONE)
		return frame;
	struct scope *scope = &places->scopes.items[index];
	uint32_t outer = frame_of_scope(counting, function, places, scope->call.scope, known);
	uint32_t inlined =
		resolver_inlined_function(&counting->resolver, function->hot->module, &scope->die);
	return *map_at(known, index) =
		       resolver_frame(&counting->resolver, inlined, outer, scope->call.line);
}

/** A part that the compiler split off a function, or moved into another, is not called by the user.
 */
static bool takes_calls(const struct profile_function *function)
{
	struct region_name region;
	return !strstr(function->name, ".cold") && !strstr(function->name, ".part.") &&
	       !(region_parse(function->name, &region) &&
		 region.debug_line == REGION_LINE_OF_CALLER);
}

/** Returns the sum for each of @nest's loops that the profile has, or NULL. The caller frees them.
 */
static struct sum **find_loops(struct totals *totals, const struct counted_function *function,
			       const struct nest *nest, const struct block_count *counts)
{
	const struct profile *profile = totals->counting->profile;
	struct sum **sums = xcalloc(nest->loops.count, sizeof(struct sum *));
	ARRAY_EACH(sum, &totals->loops) {
		if (profile_outermost_frame(profile, &profile->frames.items[sum->work.frame]) !=
		    &profile->frames.items[function->hot->frame])
			continue;
		uint32_t op = flow_find(&function->flow, sum->work.address);
		uint32_t loop = op == NONE ? NONE : nest->loop_of[op];
		if (loop == NONE)
			continue;
		// If two of the profile's loops now seem to be one, the first has the work of both.
		*sum = new_sum(totals, sum->work.frame, sum->work.address);
		sum->work.counted = !sums[loop];
		if (sums[loop])
			continue;
		sums[loop] = sum;
		passes_of_loop(function, counts, nest->loop_of, loop, &sum->work.iterations,
			       &sum->work.entries);
	}
	return sums;
}

static void add_function(struct totals *totals, const struct counted_function *function)
{
	struct counting *counting = totals->counting;
	const struct flow *flow = &function->flow;
	AUTO_FREE struct block_count *counts = solve_counts(function, totals->results->counters);
	AUTO_FREE uint64_t *weights = xcalloc(flow->blocks.count, sizeof *weights);
	for (uint32_t block = 0; block < flow->blocks.count; block++)
		weights[block] = counts[block].runs;
	AUTO(places_fini) struct places places;
	places_init(&places, &counting->resolver, function->hot->module, function->hot->frame);
	AUTO(nest_fini) struct nest nest;
	nest_init(&nest, flow, weights, &places, &totals->sources);
	AUTO_FREE struct sum **loops = find_loops(totals, function, &nest, counts);

	AUTO_MAP struct map frames = {0};
	uint64_t runs = 0;
	for (uint32_t i = 0; i < flow->count; i++) {
		uint32_t block = flow->block_of[i];
		bool is_exact = counts[block].runs != UNKNOWN;
		if (i == flow->blocks.items[block].first)
			runs = is_exact ? counts[block].runs : counts[block].seen;
		if (function->first_side_counter != NONE)
			runs += totals->results->counters[function->first_side_counter + i];
		if (is_exact && !runs)
			continue;
		uint32_t scope = places_scope_at(&places, flow->instructions[i].address);
		struct sum *sums[] = {frame_sum(totals, frame_of_scope(counting, function, &places,
								       scope, &frames)),
				      nest.loop_of[i] == NONE ? NULL : loops[nest.loop_of[i]]};
		for (size_t j = 0; j < COUNT_OF(sums) && sums[j]; j++)
			add_op(totals, sums[j], &function->ops[i], runs, is_exact,
			       function->blocks[block].map);
	}
	if (takes_calls(profile_outermost(counting->profile, function->hot->frame)))
		frame_sum(totals, function->hot->frame)->work.calls = counts[0].entered;
}

/** Give a record to each frame of a chosen function, so that readers can tell 0 from NA. */
static void add_remaining_frames(struct totals *totals, const struct map *by_frame)
{
	const struct counting *counting = totals->counting;
	const struct profile *profile = counting->profile;
	for (uint32_t frame = 0; frame < profile->frames.count; frame++) {
		const struct profile_frame *outermost =
			profile_outermost_frame(profile, &profile->frames.items[frame]);
		uint32_t index = map_get(by_frame, (uint64_t)(outermost - profile->frames.items));
		if (index == NONE)
			continue;
		struct profile_work *work = &frame_sum(totals, frame)->work;
		const char *refusal = counting->functions.items[index].refusal;
		if (refusal)
			*work = (struct profile_work){frame, .reason = refusal, .calls = UNKNOWN,
						      .iterations = UNKNOWN, .entries = UNKNOWN};
	}
}

static void list_loop(const struct spot_record *loop, void *argument)
{
	struct totals *totals = argument;
	ARRAY_PUSH(&totals->loops,
		   (struct sum){.work = {.frame = loop->frame, .address = loop->address}});
}

static struct profile_roofs roofs_of(const struct count_roofs *found)
{
	struct profile_roofs roofs = {found->threads,
				      .scalar_flops_per_s = found->scalar_flops_per_s,
				      .vector_flops_per_s = found->vector_flops_per_s};
	_Static_assert(MIX_SVE - MIX_SCALAR == COUNT_SVE && (int)LEVEL_MEMORY == COUNT_MEMORY,
		       "one order");
	memcpy(&roofs.instructions_per_s[MIX_SCALAR], found->instructions_per_s,
	       sizeof found->instructions_per_s);
	memcpy(roofs.bytes_per_s, found->bytes_per_s, sizeof roofs.bytes_per_s);
	memcpy(roofs.cache_bytes, found->cache_bytes, sizeof roofs.cache_bytes);
	return roofs;
}

struct error *count_totals_fill(struct counting *counting, const struct count_results *results)
{
	struct profile *profile = counting->profile;
	AUTO(totals_fini) struct totals totals = {counting, .results = results};
	TRY(profile_each_spot(counting->path, profile, SPOT_LOOP, list_loop, &totals));
	AUTO_MAP struct map by_frame = {0};
	ARRAY_EACH(function, &counting->functions) {
		if (!function->refusal)
			function->refusal = status_reasons[results->statuses[counting_module_of(
				counting, function->hot->module)]];
		if (!function->refusal)
			add_function(&totals, function);
		*map_at(&by_frame, function->hot->frame) =
			(uint32_t)(function - counting->functions.items);
	}
	add_remaining_frames(&totals, &by_frame);

	profile->counting.frames.count = profile->counting.loops.count = 0;
	ARRAY_EACH(sum, &totals.frames)
		ARRAY_PUSH(&profile->counting.frames, sum->work);
	ARRAY_EACH(sum, &totals.loops)
		if (sum->work.counted)
			ARRAY_PUSH(&profile->counting.loops, sum->work);
	profile->counting.roofs = roofs_of(&results->roofs);
	return NULL;
}
