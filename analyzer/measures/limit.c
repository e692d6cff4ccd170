#include "measures/limit.h"

#include "base/text.h"
#include "profile/sampling_error.h"

#include <math.h>

// Code that reaches this share of a roof is limited by it.
#define LEAST_SHARE 0.55
#define LEAST_COMPUTE_SHARE 0.45

// A roof is measured at another time than the code, which can so seem to pass it a little, and is
// then at it. Beyond this share, a faster level must serve the code, and the estimate is dropped.
#define MOST_SHARE 1.5

// Below this many samples, the time is too uncertain to judge by.
#define LEAST_SAMPLES 20

// A footprint is measured in granules, and each small array may add two of them.
#define FOOTPRINT_SLACK (512 * 1024.0)

const char *const limit_names[] = {NULL, "memory", "cache", "compute"};

const struct profile_roofs *roofs_of(const struct table *table, uint32_t variant)
{
	const struct run *run = variant_counted_run(table->variants, variant);
	return run && run->profile.counting.roofs.threads ? &run->profile.counting.roofs : NULL;
}

static void keep_best(uint64_t *best, const uint64_t *others, size_t count)
{
	for (size_t i = 0; i < count; i++)
		best[i] = others[i] > best[i] ? others[i] : best[i];
}

/** Noise only lowers a roof, so @variant has the best of all from its host and with its threads. */
static struct profile_roofs best_roofs(const struct table *table, uint32_t variant)
{
	struct profile_roofs best = *roofs_of(table, variant);
	for (uint32_t index = 0; best.host && index < table->variants->count; index++) {
		const struct profile_roofs *other = roofs_of(table, index);
		if (!other || compare_optional(other->host, best.host) != 0 ||
		    other->threads != best.threads ||
		    compare_optional(table_summary(table, index)->cpu,
				     table_summary(table, variant)->cpu) != 0)
			continue;
		keep_best(best.instructions_per_s, other->instructions_per_s,
			  COUNT_OF(best.instructions_per_s));
		keep_best(&best.scalar_flops_per_s, &other->scalar_flops_per_s, 1);
		keep_best(&best.vector_flops_per_s, &other->vector_flops_per_s, 1);
		keep_best(best.bytes_per_s, other->bytes_per_s, LEVELS);
		keep_best(&best.read_bytes_per_s, &other->read_bytes_per_s, 1);
		keep_best(&best.updated_bytes_per_s, &other->updated_bytes_per_s, 1);
		keep_best(best.cache_bytes, other->cache_bytes, LEVEL_MEMORY);
	}
	return best;
}

/** One of the roofs' rates, in units of 10^9, for all of @variant's threads. NAN for 0. */
static double roof_rate(const struct table *table, uint32_t variant, uint64_t per_s)
{
	return per_s ? 1e-9 * (double)per_s * (double)table_summary(table, variant)->width /
			       (double)roofs_of(table, variant)->threads
		     : NAN;
}

const char *const roof_keys[] = {"scalar_gflops", "vector_gflops", "l1_gb_per_s",
				 "l2_gb_per_s",   "l3_gb_per_s",   "memory_gb_per_s"};

double roof_of_kind(const struct table *table, uint32_t variant, size_t kind)
{
	struct profile_roofs roofs = best_roofs(table, variant);
	return roof_rate(table, variant,
			 kind == ROOF_SCALAR   ? roofs.scalar_flops_per_s
			 : kind == ROOF_VECTOR ? roofs.vector_flops_per_s
					       : roofs.bytes_per_s[kind - ROOF_L1]);
}

/** The CPU time of one thread for @amount, where the threads of @roofs together do @per_s. */
static double time_at(const struct profile_roofs *roofs, double amount, uint64_t per_s)
{
	return amount > 0 && per_s ? amount * (double)roofs->threads / (double)per_s : 0;
}

/** The CPU time that @work's arithmetic would take if all of it were FMAs. */
static double fma_time_s(const struct profile_roofs *roofs, const struct work *work)
{
	double sum_s = 0;
	for (int vector_width = MIX_SCALAR; vector_width <= MIX_SVE; vector_width++)
		sum_s += time_at(roofs, work->arithmetic[vector_width],
				 roofs->instructions_per_s[vector_width]);
	return sum_s;
}

/** The least CPU time of @work's arithmetic, which was stored for its @own roofs, under the @best.
 */
static double compute_time_s(const struct profile_roofs *own, const struct profile_roofs *best,
			     const struct work *work)
{
	// Counts from 0.1.0 have only the numbers of instructions.
	if (!own->read_bytes_per_s)
		return fma_time_s(best, work);
	double own_s = fma_time_s(own, work);
	return own_s > 0 ? 1e-9 * work->arithmetic_ns * fma_time_s(best, work) / own_s : 0;
}

/** The least CPU time of @work's traffic with memory. A store fetches its line first. */
static double memory_time_s(const struct profile_roofs *roofs, const struct work *work)
{
	double dirtied_bytes = fmin(work->dirtied_bytes, work->fetched_bytes);
	double apart_s =
		time_at(roofs, work->fetched_bytes - dirtied_bytes, roofs->read_bytes_per_s) +
		time_at(roofs, dirtied_bytes, roofs->updated_bytes_per_s);
	// Several streams together, as the triad's two reads and a write, may do better than each
	// alone.
	double triad_apart_s = time_at(roofs, 2, roofs->read_bytes_per_s) +
			       time_at(roofs, 1, roofs->updated_bytes_per_s);
	double triad_s = time_at(roofs, 3, roofs->bytes_per_s[LEVEL_MEMORY]);
	bool is_mixed = dirtied_bytes > 0.1 * work->fetched_bytes &&
			dirtied_bytes < 0.9 * work->fetched_bytes;
	return is_mixed && triad_s < triad_apart_s ? apart_s * triad_s / triad_apart_s : apart_s;
}

/** The fastest level that might hold all the data. */
static enum memory_level level_of(const struct profile_roofs *roofs, double footprint_bytes)
{
	double least_bytes = footprint_bytes - FOOTPRINT_SLACK * (double)roofs->threads,
	       cached_bytes = 0;
	for (enum memory_level level = LEVEL_L1; level < LEVEL_MEMORY; level++)
		if (least_bytes <= (cached_bytes += (double)roofs->cache_bytes[level]))
			return level;
	// If no cache's size is known, nothing shows that the data is too large for it.
	return cached_bytes > 0 ? LEVEL_MEMORY : LEVEL_L1;
}

/** The share of @cpu_s that @least_s is, at most 1; 0 if that is not to be believed. */
static double share_of(double least_s, double cpu_s)
{
	return least_s > MOST_SHARE * cpu_s ? 0 : fmin(least_s / cpu_s, 1);
}

static void judge(const struct table *table, uint32_t variant, const struct work *work,
		  double time_s, struct rates *rates)
{
	struct profile_roofs roofs = best_roofs(table, variant);
	double cpu_s = time_s * (double)table_summary(table, variant)->width;
	enum memory_level level = level_of(&roofs, work->footprint_bytes);
	double compute = fmin(compute_time_s(roofs_of(table, variant), &roofs, work) / cpu_s, 1);
	double memory = level == LEVEL_MEMORY ? share_of(memory_time_s(&roofs, work), cpu_s) : 0;
	double cache =
		fmin(time_at(&roofs, work_bytes(work), roofs.bytes_per_s[LEVEL_L1]) / cpu_s, 1);
	if (level == LEVEL_L2 || level == LEVEL_L3)
		cache = fmax(cache, share_of(time_at(&roofs, work->streamed_bytes,
						     roofs.bytes_per_s[level]),
					     cpu_s));
	double moving = fmax(memory, cache), share = fmax(compute, moving);
	if (compute >= LEAST_COMPUTE_SHARE && compute >= memory && cache <= 1.5 * compute) {
		rates->limit = LIMIT_COMPUTE;
		share = compute;
	} else if (moving >= LEAST_SHARE) {
		rates->limit = memory >= cache ? LIMIT_MEMORY : LIMIT_CACHE;
		share = moving;
	}
	// Without an estimate of its traffic, a nearer roof may go unseen.
	if (rates->limit != LIMIT_UNKNOWN || roofs.read_bytes_per_s || level == LEVEL_L1)
		rates->roof_pct = 100 * share;
}

struct rates rates_of(const struct table *table, uint32_t variant, const struct work *work,
		      double time_s)
{
	struct rates rates = {.gflops = NAN,
			      .gb_per_s = NAN,
			      .intensity = NAN,
			      .roof_pct = NAN,
			      .limit = LIMIT_UNKNOWN};
	if (!work->is_counted || work->is_other_work || !(time_s > 0))
		return rates;
	rates.gflops = work->flops / time_s / 1e9;
	rates.gb_per_s = work_bytes(work) / time_s / 1e9;
	if (work->lacks_flops || work->lacks_bytes)
		return rates;
	rates.intensity = work_bytes(work) > 0 ? work->flops / work_bytes(work) : NAN;
	double samples =
		time_s * table->variants->items[variant].runs / table_sample_time_s(table, variant);
	if (roofs_of(table, variant) && samples >= LEAST_SAMPLES)
		judge(table, variant, work, time_s, &rates);
	return rates;
}
