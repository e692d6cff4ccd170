#include "measures/limit.h"

#include <math.h>

// Code that reaches this share of a roof is limited by it. Far above a level's roof, most of its
// loads must be served by a faster one, as in a blocked matrix product, and what is left for the
// slower one is not known.
#define LEAST_SHARE 0.55
#define LEAST_COMPUTE_SHARE 0.45
#define MOST_MEMORY_SHARE 1.5
#define MOST_CACHE_SHARE 1.2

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

double roof_rate(const struct table *table, uint32_t variant, uint64_t per_s)
{
	return per_s ? 1e-9 * (double)per_s * (double)table_summary(table, variant)->width /
			       (double)roofs_of(table, variant)->threads
		     : NAN;
}

const char *const roof_keys[] = {"scalar_gflops", "vector_gflops", "l1_gb_per_s",
				 "l2_gb_per_s",   "l3_gb_per_s",   "memory_gb_per_s"};

double roof_of_kind(const struct table *table, uint32_t variant, size_t kind)
{
	const struct profile_roofs *roofs = roofs_of(table, variant);
	return roof_rate(table, variant,
			 kind == 0   ? roofs->scalar_flops_per_s
			 : kind == 1 ? roofs->vector_flops_per_s
				     : roofs->bytes_per_s[kind - 2]);
}

/** The share of @time_s that the arithmetic would take at the peak of each of its widths. */
static double compute_share(const struct table *table, uint32_t variant, const struct work *work,
			    double time_s)
{
	double least_s = 0;
	for (int vector_width = MIX_SCALAR; vector_width <= MIX_SVE; vector_width++)
		if (work->arithmetic[vector_width] > 0)
			least_s +=
				1e-9 * work->arithmetic[vector_width] /
				roof_rate(
					table, variant,
					roofs_of(table, variant)->instructions_per_s[vector_width]);
	return least_s / time_s;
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

static void judge(const struct table *table, uint32_t variant, const struct work *work,
		  double time_s, struct rates *rates)
{
	const struct profile_roofs *roofs = roofs_of(table, variant);
	enum memory_level level = level_of(roofs, work->footprint_bytes);
	double compute = compute_share(table, variant, work, time_s);
	double moving = rates->gb_per_s / roof_rate(table, variant, roofs->bytes_per_s[level]);
	if (moving > (level == LEVEL_MEMORY ? MOST_MEMORY_SHARE : MOST_CACHE_SHARE))
		moving = rates->gb_per_s /
			 roof_rate(table, variant, roofs->bytes_per_s[level = LEVEL_L1]);
	rates->roof_pct = 100 * fmax(compute, moving);
	if (compute >= LEAST_COMPUTE_SHARE && !(level == LEVEL_MEMORY && moving > compute) &&
	    !(moving > 1.5 * compute)) {
		rates->limit = LIMIT_COMPUTE;
		rates->roof_pct = 100 * compute;
	} else if (moving >= LEAST_SHARE) {
		rates->limit = level == LEVEL_MEMORY ? LIMIT_MEMORY : LIMIT_CACHE;
	}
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
	const struct profile_summary *summary = table_summary(table, variant);
	double samples = (double)summary->samples * table->variants->items[variant].runs * time_s /
			 table->outcomes[variant].time_sum_s;
	if (roofs_of(table, variant) && samples >= LEAST_SAMPLES)
		judge(table, variant, work, time_s, &rates);
	return rates;
}
