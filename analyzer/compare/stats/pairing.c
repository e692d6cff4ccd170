#include "compare/stats/pairing.h"

#include "base/map.h"

#include <math.h>

// The search for variants to pool with ends after this many, so that its cost stays linear.
#define MAX_TRIED_VARIANTS (4 * MAX_POOLED_VARIANTS)

// Blocked time that turns may have lost is of no account below this share of the wall time.
#define NEGLIGIBLE_LOSS 0.005

static struct run_stamp *list_stamps(const variant_list *variants, uint32_t variant)
{
	struct run_stamp *stamps = xcalloc(variants->items[variant].runs, sizeof *stamps),
			 *next = stamps;
	EACH_RUN(run, variants, variant)
		*next++ = (struct run_stamp){variants->runs.items[run].round,
					     variants->runs.items[run].profile.summary.date_ns};
	return stamps;
}

/** The error rate's share that was given to the latest interim test which @variant was run for. */
static double error_share_of(const variant_list *variants, uint32_t variant)
{
	const struct run *latest = variant_run(variants, variant);
	EACH_RUN(run, variants, variant) {
		const struct run *other = &variants->runs.items[run];
		if (other->error_share < 1 &&
		    (latest->error_share == 1 || other->round >= latest->round))
			latest = other;
	}
	return latest->error_share;
}

static enum obstacle obstacle_of_turns(const variant_list *variants, uint32_t base, uint32_t own)
{
	const uint32_t both[] = {base, own};
	double wall_s[2] = {0}, blocked_s[2] = {0};
	for (int side = 0; side < 2; side++) {
		EACH_RUN(index, variants, both[side]) {
			const struct run *run = &variants->runs.items[index];
			if (run->took_turns != variant_run(variants, base)->took_turns)
				return OBSTACLE_MIXED_TURNS;
			uint32_t runs = variants->items[both[side]].runs;
			wall_s[side] += 1e-9 * (double)run->profile.summary.wall_ns / runs;
			blocked_s[side] += run->blocked_s / runs;
		}
	}
	// What the slower one lost only widens the gap. The other half is left for noise.
	int faster = wall_s[1] < wall_s[0];
	double gap_s = wall_s[!faster] - wall_s[faster];
	bool is_close = gap_s < variants->items[own].precision_pct / 100 * wall_s[0];
	double lost_s = is_close ? fmax(blocked_s[0], blocked_s[1]) : blocked_s[faster];
	return base != own && lost_s > NEGLIGIBLE_LOSS * wall_s[0] && lost_s > gap_s / 2
		       ? OBSTACLE_BLOCKED_IN_TURNS
		       : OBSTACLE_NONE;
}

void pairing_init(struct pairing *pairing, const variant_list *variants, uint32_t base,
		  uint32_t own)
{
	const struct variant *first = &variants->items[base], *second = &variants->items[own];
	AUTO_FREE struct run_stamp *base_stamps = list_stamps(variants, base);
	AUTO_FREE struct run_stamp *own_stamps = list_stamps(variants, own);
	AUTO_ARRAY pair_list pairs = {0};
	rounds_pair(base_stamps, first->runs, own_stamps, second->runs, &pairs);

	// The test is that after which the one with fewer runs stopped.
	double share = error_share_of(variants, first->runs < second->runs ? base : own);
	bool one_sweep = first->sweep && first->sweep == second->sweep;
	bool repeated = first->runs > 1 && second->runs > 1;
	*pairing = (struct pairing){
		.base_variant = base,
		.paired = pairs.count > 1 ||
			  (pairs.count && one_sweep && first->runs + second->runs > 2),
		.error_share = share < 1 ? share
					 : fmin(error_share_of(variants, base),
						error_share_of(variants, own)),
	};
	pairing->obstacle = variant_is_faulty(first) || variant_is_faulty(second) ? OBSTACLE_FAULTY
			    : first->shares_file || second->shares_file ? OBSTACLE_SHARED_FILE
			    : variants->stretch.clips                   ? OBSTACLE_FIXED_STRETCH
			    : one_sweep && repeated && !pairing->paired
				    ? OBSTACLE_NO_COMMON_ROUND
				    : obstacle_of_turns(variants, base, own);
	if (pairing->paired) {
		ARRAY_EACH(pair, &pairs) {
			ARRAY_PUSH(&pairing->base, first->first_run + pair->base);
			ARRAY_PUSH(&pairing->own, second->first_run + pair->own);
		}
		return;
	}
	EACH_RUN(run, variants, base)
		ARRAY_PUSH(&pairing->base, run);
	EACH_RUN(run, variants, own)
		ARRAY_PUSH(&pairing->own, run);
}

void pairing_fini(struct pairing *pairing)
{
	free(pairing->base.items);
	free(pairing->own.items);
	free(pairing->others.items);
}

const struct pairing *pairing_find(const struct pairing *known, const variant_list *variants,
				   uint32_t base, uint32_t own, struct pairing *spare)
{
	if (known[own].base_variant == base)
		return &known[own];
	pairing_init(spare, variants, base, own);
	return spare;
}

static void add_other(struct pairing *pairing, const struct pairing *beside)
{
	AUTO_MAP struct map by_base_run = {0};
	for (uint32_t i = 0; beside->paired && i < beside->base.count; i++)
		*map_at(&by_base_run, beside->base.items[i]) = beside->own.items[i];
	ARRAY_EACH(run, &pairing->base)
		if (map_get(&by_base_run, *run) == NONE)
			return;
	ARRAY_EACH(run, &pairing->base)
		ARRAY_PUSH(&pairing->others, map_get(&by_base_run, *run));
}

void pairing_add_others(struct pairing *pairing, const variant_list *variants, uint32_t own,
			const struct pairing *known)
{
	uint32_t base = pairing->base_variant;
	uint32_t most = pairing->paired ? (MAX_POOLED_VARIANTS - 2) * pairing->own.count : 0;
	for (uint32_t step = 1;
	     step < variants->count && step <= MAX_TRIED_VARIANTS && pairing->others.count < most;
	     step++) {
		uint32_t other = (own + step) % variants->count;
		AUTO(pairing_fini) struct pairing spare = {0};
		if (other != base)
			add_other(pairing, pairing_find(known, variants, base, other, &spare));
	}
}

void sample_store_fini(struct sample_store *store)
{
	free(store->base.items);
	free(store->own.items);
	free(store->others.items);
}

/** Store the rounds in which both variants of the pair have a value. */
static void store_rounds(const struct pairing *pairing, const double *values,
			 struct sample_store *store)
{
	uint32_t rounds = pairing->own.count;
	for (uint32_t i = 0; i < rounds + pairing->others.count; i++) {
		double base = values[pairing->base.items[i % rounds]],
		       own = values[pairing->own.items[i % rounds]];
		if (isnan(base) || isnan(own))
			continue;
		if (i < rounds) {
			ARRAY_PUSH(&store->base, base);
			ARRAY_PUSH(&store->own, own);
		} else {
			// A value that is missing keeps its variant out of the pool, as 0 does.
			ARRAY_PUSH(&store->others,
				   fmax(values[pairing->others.items[i - rounds]], 0));
		}
	}
}

const struct samples *pairing_samples(const struct pairing *pairing,
				      const struct quantity *quantity, struct sample_store *store)
{
	store->base.count = store->own.count = store->others.count = 0;
	if (pairing->paired)
		store_rounds(pairing, quantity->values, store);
	bool paired = store->base.count > 0;
	for (uint32_t i = 0; !paired && i < pairing->base.count; i++)
		if (!isnan(quantity->values[pairing->base.items[i]]))
			ARRAY_PUSH(&store->base, quantity->values[pairing->base.items[i]]);
	for (uint32_t i = 0; !paired && i < pairing->own.count; i++)
		if (!isnan(quantity->values[pairing->own.items[i]]))
			ARRAY_PUSH(&store->own, quantity->values[pairing->own.items[i]]);
	store->samples = (struct samples){
		.base = {.values = store->base.items,
			 .count = store->base.count,
			 .resolution = quantity->base_resolution},
		.own = {.values = store->own.items,
			.count = store->own.count,
			.resolution = quantity->own_resolution},
		.paired = paired,
		.base_mean = quantity->base_mean,
		.own_mean = quantity->own_mean,
	};
	for (uint32_t first = 0; first < store->others.count; first += store->own.count)
		store->samples.others[store->samples.other_count++] = store->others.items + first;
	return &store->samples;
}
