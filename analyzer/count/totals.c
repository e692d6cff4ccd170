#include "count/totals.h"

#include "code/nest.h"
#include "count/clock_stubs.h"
#include "count/clocks.h"
#include "count/passes.h"
#include "count/peaks.h"
#include "count/samples.h"
#include "count/traffic.h"
#include "names/regions.h"
#include "profile/reader.h"

#include <math.h>

#define SVE_GRANULE 16

// A function keeps its rates, as lower bounds, while the code that may have run uncounted holds no
// more than this share of its samples.
#define MOST_UNCOUNTED_SHARE 0.02

/** A row that is being added up. */
struct sum {
	struct profile_work work;
	struct peak_times peak_times;
	uint64_t most_bytes; // of any one instruction; the loop of that one gives the footprint
};

typedef ARRAY(struct sum) sum_list;

struct totals {
	struct counting *counting;
	const struct count_results *results;
	const struct work_comparison *comparison;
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

/** What makes all counts of one function, or of the whole run, doubtful. */
struct caveat {
	const char *reason; // NULL if nothing does
	bool is_large;      // Much may be missing, so there are no rates.
	bool may_be_high;
	bool is_other_work;
};

static void add_caveat(struct profile_work *work, struct caveat caveat)
{
	if (!caveat.reason)
		return;
	if (!work->reason || (caveat.is_other_work && !work->is_other_work))
		work->reason = caveat.reason;
	work->may_lack_flops = true;
	work->lacks_flops |= caveat.is_large;
	work->lacks_bytes |= caveat.is_large;
	work->is_masked |= caveat.may_be_high;
	work->is_other_work |= caveat.is_other_work;
}

static struct sum new_sum(const struct totals *totals, uint32_t frame, uint64_t address)
{
	struct sum sum = {.work = {.frame = frame,
				   .address = address,
				   .counted = true,
				   .calls = UNKNOWN,
				   .iterations = UNKNOWN,
				   .entries = UNKNOWN}};
	add_caveat(&sum.work,
		   (struct caveat){.reason = totals->results->shortfall, .is_large = true});
	return sum;
}

static struct sum *frame_sum(struct totals *totals, uint32_t frame)
{
	uint32_t *index = map_at(&totals->by_frame, frame);
	if (*index == NONE)
		*index = ARRAY_PUSH(&totals->frames, new_sum(totals, frame, 0));
	return &totals->frames.items[*index];
}

static void add_op(const struct totals *totals, struct sum *sum, const struct op *op, uint64_t runs,
		   uint32_t map)
{
	struct profile_work *work = &sum->work;
	uint64_t units =
		runs * (op->work.is_scalable ? totals->results->vector_bytes / SVE_GRANULE : 1);
	uint64_t bytes = units * (op->work.loaded + op->work.stored);
	work->flops += units * op->work.flops;
	work->bytes_loaded += units * op->work.loaded;
	work->bytes_stored += units * op->work.stored;
	work->instructions += runs;
	for (enum mix_part vector_width = MIX_SCALAR; vector_width <= MIX_SVE; vector_width++)
		work->arithmetic[vector_width] += op->listed->parts & 1u << vector_width ? runs : 0;
	peak_times_add(&sum->peak_times, &totals->results->roofs, op, runs);
	work->arithmetic_ns = peak_times_least_ns(&sum->peak_times);
	work->is_masked |= runs && op->work.is_masked;
	if (map != NONE && bytes > sum->most_bytes) {
		sum->most_bytes = bytes;
		work->footprint_bytes =
			(uint64_t)(totals->results->footprint_bytes[map] /
				   fmax((double)totals->counting->profile->summary.hosts, 1));
	}
	if (!runs || !(op->work.moves_more || op->work.flops_unknown))
		return;
	work->lacks_flops |= op->work.flops_unknown;
	work->lacks_bytes |= op->work.moves_more;
	if (!work->reason)
		work->reason =
			op->work.flops_unknown
				? "it has an instruction whose operations are not known"
				: "it has an instruction that moves a varying number of bytes";
}

/** Note that @op may have run more often than was counted; by much if @is_large. */
static void add_gap(struct profile_work *work, const struct op *op, bool is_large)
{
	bool has_flops = op->work.flops || op->work.flops_unknown;
	work->may_lack_flops |= has_flops;
	work->lacks_flops |= has_flops && is_large;
	work->lacks_bytes |=
		(op->work.loaded || op->work.stored || op->work.moves_more) && is_large;
	work->reason =
		work->reason ? work->reason : "it has a block that is too short to be counted";
}

/** The share of @function's recorded time in blocks whose runs are not known. */
static double share_in_gaps(const struct counting *counting,
			    const struct counted_function *function,
			    const struct function_counts *counts)
{
	double gaps_ns = 0;
	ARRAY_EACH(id, &function->hot->addresses) {
		const struct address *address = &counting->resolver.addresses.items[*id];
		uint32_t block =
			function->flow.block_of[flow_find(&function->flow, address->value)];
		gaps_ns += counts->original[block].runs == UNKNOWN ? (double)address->self_ns : 0;
	}
	return gaps_ns / fmax((double)function->hot->self_ns, 1);
}

static struct caveat caveat_of(const struct totals *totals, const struct counted_function *function,
			       const struct function_counts *counts)
{
	const struct counting *counting = totals->counting;
	struct function_samples samples = samples_of_function(counting, totals->results, function);
	const char *other_work =
		work_comparison_judge(totals->comparison, function, counts, &samples);
	if (other_work)
		return (struct caveat){
			.reason = other_work, .is_large = true, .is_other_work = true};
	double strays = samples_astray(counting, totals->results, function, counts);
	// A block that is entered in its middle is counted whole, or not at all.
	if (strays > 0)
		return (struct caveat){.reason = "samples show that some of it ran uncounted",
				       .may_be_high = true,
				       .is_large = strays > MOST_UNCOUNTED_SHARE * samples.all};
	if (samples.has_faults)
		return (struct caveat){.reason =
					       "a signal handler left it in the middle of a block",
				       .may_be_high = true};
	if (function->has_unknown_entries || counts->contradicts_entries)
		return (struct caveat){.reason = "not every way into its code is known",
				       .may_be_high = true};
	return (struct caveat){.reason = totals->comparison->may_do_less};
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

/** A stub that was counted only to see how often the job reads the clock belongs to no row. */
static bool has_row(const struct counting *counting, const struct counted_function *function)
{
	return function->hot->self_ns ||
	       !clock_is_stub(profile_outermost(counting->profile, function->hot->frame)->name);
}

/** The passes through @loop, which may be NULL, for each entry; 0 if they are not known. */
static uint64_t trips_of(const struct sum *loop)
{
	return loop && loop->work.iterations != UNKNOWN && loop->work.entries != UNKNOWN &&
			       loop->work.entries
		       ? loop->work.iterations / loop->work.entries
		       : 0;
}

static struct caveat add_function(struct totals *totals, const struct counted_function *function)
{
	struct counting *counting = totals->counting;
	const struct flow *flow = &function->flow;
	AUTO(function_counts_fini) struct function_counts counts;
	function_counts_init(&counts, function, totals->results->counters);
	AUTO(places_fini) struct places places;
	places_init(&places, &counting->resolver, function->hot->module, function->hot->frame);
	AUTO(nest_fini) struct nest nest;
	nest_init(&nest, flow, counts.least_runs, &places, &totals->sources);
	AUTO_FREE struct sum **loops = find_loops(totals, function, &nest, counts.all);
	struct caveat caveat = caveat_of(totals, function, &counts);
	for (uint32_t loop = 0; loop < nest.loops.count; loop++)
		if (loops[loop])
			add_caveat(&loops[loop]->work, caveat);

	bool has_large_gaps = share_in_gaps(counting, function, &counts) > MOST_UNCOUNTED_SHARE;
	AUTO_MAP struct map frames = {0};
	uint64_t runs = 0;
	uint32_t block_with_traffic = NONE;
	for (uint32_t i = 0; i < flow->count; i++) {
		uint32_t block = flow->block_of[i];
		bool is_gap = counts.original[block].runs == UNKNOWN;
		if (i == flow->blocks.items[block].first)
			runs = counts.least_runs[block];
		if (function->probes_every_op)
			runs += totals->results->counters[function->first_side_counter + i];
		if (!is_gap && !runs)
			continue;
		uint32_t scope = places_scope_at(&places, flow->instructions[i].address);
		struct sum *sums[] = {frame_sum(totals, frame_of_scope(counting, function, &places,
								       scope, &frames)),
				      nest.loop_of[i] == NONE ? NULL : loops[nest.loop_of[i]]};
		for (size_t j = 0; j < COUNT_OF(sums) && sums[j]; j++) {
			add_op(totals, sums[j], &function->ops[i], runs,
			       function->blocks[block].map);
			if (is_gap)
				add_gap(&sums[j]->work, &function->ops[i], has_large_gaps);
		}
		// A block's traffic goes to the rows of its first instruction that uses memory.
		if (block == block_with_traffic || !traffic_starts_stream(function, i))
			continue;
		block_with_traffic = block;
		for (size_t j = 0; j < COUNT_OF(sums) && sums[j]; j++)
			traffic_add(&sums[j]->work, function, block, totals->results->counters,
				    runs, trips_of(sums[1]));
	}
	if (takes_calls(profile_outermost(counting->profile, function->hot->frame)))
		frame_sum(totals, function->hot->frame)->work.calls = counts.original[0].entered;
	return caveat;
}

/**
 * Give a row to each frame of a chosen function, so that readers can tell 0 from NA, and mark it
 * with that function's refusal or its entry of @caveats.
 */
static void finish_frames(struct totals *totals, const struct caveat *caveats)
{
	const struct counting *counting = totals->counting;
	const struct profile *profile = counting->profile;
	AUTO_MAP struct map by_frame = {0};
	for (uint32_t index = 0; index < counting->functions.count; index++)
		if (has_row(counting, &counting->functions.items[index]))
			*map_at(&by_frame, counting->functions.items[index].hot->frame) = index;
	for (uint32_t frame = 0; frame < profile->frames.count; frame++) {
		const struct profile_frame *outermost =
			profile_outermost_frame(profile, &profile->frames.items[frame]);
		uint32_t index = map_get(&by_frame, (uint64_t)(outermost - profile->frames.items));
		if (index == NONE)
			continue;
		struct profile_work *work = &frame_sum(totals, frame)->work;
		add_caveat(work, caveats[index]);
		const char *refusal = counting->functions.items[index].refusal;
		if (refusal)
			*work = (struct profile_work){.frame = frame,
						      .reason = refusal,
						      .calls = UNKNOWN,
						      .iterations = UNKNOWN,
						      .entries = UNKNOWN};
	}
}

static void list_loop(const struct hotspot_row *loop, void *argument)
{
	struct totals *totals = argument;
	ARRAY_PUSH(&totals->loops,
		   (struct sum){.work = {.frame = loop->frame, .address = loop->address}});
}

static struct profile_roofs roofs_of(struct profile *profile, const struct count_roofs *found)
{
	struct profile_roofs roofs = {.threads = found->threads,
				      .scalar_flops_per_s = found->scalar_flops_per_s,
				      .vector_flops_per_s = found->vector_flops_per_s,
				      .read_bytes_per_s = found->read_bytes_per_s,
				      .updated_bytes_per_s = found->updated_bytes_per_s};
	if (*found->host)
		roofs.host =
			intern_owned(&profile->strings, xstrndup(found->host, sizeof found->host));
	_Static_assert(MIX_SVE - MIX_SCALAR == COUNT_SVE && (int)LEVEL_MEMORY == COUNT_MEMORY,
		       "one order");
	memcpy(&roofs.instructions_per_s[MIX_SCALAR],
	       found->instructions_per_s[COUNT_PEAK_MULTIPLY],
	       sizeof found->instructions_per_s[COUNT_PEAK_MULTIPLY]);
	memcpy(roofs.bytes_per_s, found->bytes_per_s, sizeof roofs.bytes_per_s);
	memcpy(roofs.cache_bytes, found->cache_bytes, sizeof roofs.cache_bytes);
	return roofs;
}

struct error *count_totals_fill(struct counting *counting, const struct count_results *results,
				const struct work_comparison *comparison)
{
	struct profile *profile = counting->profile;
	AUTO(totals_fini)
	struct totals totals = {.counting = counting, .results = results, .comparison = comparison};
	TRY(profile_each_hotspot(counting->path, profile, HOTSPOT_LOOP, list_loop, &totals));
	AUTO_FREE struct caveat *caveats = xcalloc(counting->functions.count, sizeof *caveats);
	for (uint32_t index = 0; index < counting->functions.count; index++)
		if (!counting->functions.items[index].refusal &&
		    has_row(counting, &counting->functions.items[index]))
			caveats[index] = add_function(&totals, &counting->functions.items[index]);
	finish_frames(&totals, caveats);

	profile->counting.frames.count = profile->counting.loops.count = 0;
	ARRAY_EACH(sum, &totals.frames)
		ARRAY_PUSH(&profile->counting.frames, sum->work);
	ARRAY_EACH(sum, &totals.loops)
		if (sum->work.counted)
			ARRAY_PUSH(&profile->counting.loops, sum->work);
	profile->counting.roofs = roofs_of(profile, &results->roofs);
	return NULL;
}
