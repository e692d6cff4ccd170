#include "compare/stats/pairing.h"

#include <math.h>

#define LEAST_KEPT_SHARE 0.6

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

void pairing_init(struct pairing *pairing, const variant_list *variants, uint32_t base,
		  uint32_t own)
{
	const struct variant *first = &variants->items[base], *second = &variants->items[own];
	AUTO_FREE struct run_stamp *base_stamps = list_stamps(variants, base);
	AUTO_FREE struct run_stamp *own_stamps = list_stamps(variants, own);
	AUTO_ARRAY pair_list pairs = {0};
	rounds_pair(base_stamps, first->runs, own_stamps, second->runs, &pairs);

	double own_share = error_share_of(variants, own);
	bool one_sweep = first->sweep && first->sweep == second->sweep;
	bool repeated = first->runs > 1 && second->runs > 1;
	*pairing = (struct pairing){
		.paired = pairs.count > 1 ||
			  (pairs.count && one_sweep && first->runs + second->runs > 2),
		.error_share = own_share < 1 ? own_share : error_share_of(variants, base),
	};
	pairing->obstacle = first->wrong_answer || second->wrong_answer ? OBSTACLE_WRONG_ANSWER
			    : first->shares_file || second->shares_file ? OBSTACLE_SHARED_FILE
			    : variants->stretch.clips                   ? OBSTACLE_FIXED_STRETCH
			    : one_sweep && repeated && !pairing->paired ? OBSTACLE_NO_COMMON_ROUND
									: OBSTACLE_NONE;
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
}

void sample_store_fini(struct sample_store *store)
{
	free(store->base.items);
	free(store->own.items);
	free(store->left_out.items);
}

/** Store the values of each pair. True if enough are undisturbed for the rest to be left out. */
static bool store_pairs(const struct pairing *pairing, const struct quantity *quantity,
			struct sample_store *store)
{
	uint32_t kept = 0;
	for (uint32_t i = 0; i < pairing->base.count; i++) {
		uint32_t base = pairing->base.items[i], own = pairing->own.items[i];
		if (isnan(quantity->values[base]) || isnan(quantity->values[own]))
			continue;
		bool disturbed = quantity->disturbed[base] || quantity->disturbed[own];
		ARRAY_PUSH(&store->base, quantity->values[base]);
		ARRAY_PUSH(&store->own, quantity->values[own]);
		ARRAY_PUSH(&store->left_out, disturbed);
		kept += !disturbed;
	}
	return kept >= LEAST_KEPT_SHARE * store->base.count;
}

const struct samples *pairing_samples(const struct pairing *pairing,
				      const struct quantity *quantity, struct sample_store *store)
{
	store->base.count = store->own.count = store->left_out.count = 0;
	bool leaves_out = pairing->paired && store_pairs(pairing, quantity, store);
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
		.left_out = paired && leaves_out ? store->left_out.items : NULL,
	};
	return &store->samples;
}
