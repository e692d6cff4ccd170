#include "compare/stats/levels.h"

#include "compare/stats/distributions.h"

#include <math.h>

// A slow run is worse than usual by this ratio, and by this many robust standard deviations of the
// variants' runs. In the noise of tests/unit/noise.h, that seldom happens twice to one variant.
#define SLOW_RATIO 1.5
#define SLOW_DEVIATIONS 6
#define SLOW_RESOLUTIONS 10

// One slow run may be the machine's doing.
#define LEAST_SLOW_RUNS 2

/** The logarithm of @run's value, which grows as the run gets worse; or NAN. */
static double badness(const struct quantity *quantity, uint32_t run)
{
	double value = quantity->values[run];
	return value > 0 ? (quantity->more_is_faster ? -1 : 1) * log(value) : NAN;
}

/** Mark the runs that are far from their variant's median, and return how far that is. */
static double mark_slow_runs(const variant_list *variants, const struct quantity *quantity,
			     const struct usual_value *usual_values, bool *is_slow)
{
	AUTO_ARRAY ARRAY(double) deviations = {0};
	for (uint32_t variant = 0; variant < variants->count; variant++)
		if (usual_values[variant].count > 2)
			ARRAY_PUSH(&deviations, usual_values[variant].deviation);
	double limit = log(SLOW_RATIO);
	if (deviations.count)
		limit = fmax(limit,
			     SLOW_DEVIATIONS * median_of(deviations.items, deviations.count));
	for (uint32_t variant = 0; variant < variants->count; variant++) {
		double median = usual_values[variant].median, usual = exp(median);
		double usual_badness = quantity->more_is_faster ? -median : median;
		EACH_RUN(run, variants, variant)
			is_slow[run] = badness(quantity, run) - usual_badness > limit &&
				       fabs(quantity->values[run] - usual) >
					       SLOW_RESOLUTIONS * quantity->own_resolution;
	}
	return limit;
}

/** A run, as a measure of the machine in the round of one of its baseline's runs. */
struct reading {
	uint32_t base_run;
	uint32_t run;
	uint32_t variant;
	double level; // the run's badness, less its variant's usual distance from the baseline
};

typedef ARRAY(struct reading) reading_list;

static int compare_readings(const void *a, const void *b)
{
	const struct reading *left = a, *right = b;
	return left->base_run != right->base_run ? ORDER(left->base_run, right->base_run)
						 : ORDER(left->level, right->level);
}

static void add_readings(const struct table *table, const struct quantity *quantity,
			 uint32_t variant, reading_list *readings)
{
	uint32_t first = readings->count;
	const struct pairing *pairing = &table->pairings[variant];
	AUTO_ARRAY ARRAY(double) distances = {0};
	for (uint32_t i = 0; pairing->paired && i < pairing->own.count; i++) {
		uint32_t run = pairing->own.items[i], base_run = pairing->base.items[i];
		double distance = badness(quantity, run) - badness(quantity, base_run);
		if (isnan(distance))
			continue;
		ARRAY_PUSH(&distances, distance);
		ARRAY_PUSH(readings, (struct reading){.base_run = base_run,
						      .run = run,
						      .variant = variant,
						      .level = badness(quantity, run)});
	}
	double usual = distances.count ? median_of(distances.items, distances.count) : 0;
	for (uint32_t i = first; i < readings->count; i++)
		readings->items[i].level -= usual;
}

/**
 * The level of one round, from its @count sorted readings. It is the baseline's, so that a change
 * is the one between the rounds that both ran, unless that run was slow by itself.
 */
static double level_of(const struct reading *readings, uint32_t count, double limit, bool *is_slow)
{
	// Noise only ever slows a run, so of two readings the lower counts.
	double middle = readings[(count - 1) / 2].level, level = middle;
	for (uint32_t i = 0; i < count; i++) {
		if (count > 1 && readings[i].level - middle <= limit)
			is_slow[readings[i].run] = false;
		if (readings[i].run == readings[i].base_run && !is_slow[readings[i].run])
			level = readings[i].level;
	}
	return level;
}

void levels_find(const struct table *table, const struct quantity *quantity,
		 const struct usual_value *usual_values, double *scales, bool *is_slow)
{
	const variant_list *variants = table->variants;
	double limit = mark_slow_runs(variants, quantity, usual_values, is_slow);
	AUTO_ARRAY reading_list readings = {0};
	for (uint32_t variant = 0; variant < variants->count; variant++)
		add_readings(table, quantity, variant, &readings);
	ARRAY_SORT(&readings, compare_readings);

	AUTO_FREE double *sums = xcalloc(variants->count, sizeof *sums);
	AUTO_FREE uint32_t *rounds = xcalloc(variants->count, sizeof *rounds);
	for (uint32_t first = 0, end = 0; first < readings.count; first = end) {
		while (end < readings.count &&
		       readings.items[end].base_run == readings.items[first].base_run)
			end++;
		double level = level_of(readings.items + first, end - first, limit, is_slow);
		for (uint32_t i = first; i < end; i++) {
			sums[readings.items[i].variant] +=
				exp(quantity->more_is_faster ? -level : level);
			rounds[readings.items[i].variant]++;
		}
	}
	for (uint32_t variant = 0; variant < variants->count; variant++) {
		uint32_t base = table->outcomes[variant].baseline;
		scales[variant] =
			rounds[variant] && rounds[variant] < rounds[base]
				? sums[base] / rounds[base] / (sums[variant] / rounds[variant])
				: 1;
	}
}

static uint32_t count_slow_runs(const struct table *table, uint32_t variant)
{
	uint32_t count = 0;
	EACH_RUN(run, table->variants, variant)
		count += table->is_slow[run];
	return count;
}

bool levels_show_erratic(const struct table *table, uint32_t variant)
{
	uint32_t own = count_slow_runs(table, variant), others = table->variants->count - 1;
	if (own < LEAST_SLOW_RUNS)
		return false;
	// A lone slow run of another variant shows that the machine makes them too.
	uint32_t spared = 0, lone = 0;
	for (uint32_t other = 0; other <= others; other++) {
		spared += count_slow_runs(table, other) == 0;
		lone += count_slow_runs(table, other) == 1;
	}
	return others && 2 * spared >= others && own >= LEAST_SLOW_RUNS + lone;
}
