#include "compare/stats/verdicts.h"

#include "compare/preemption.h"
#include "compare/stats/anchors.h"

#include <math.h>

#define RANKED_ALPHA 0.03    // This rate is for what the ranking goes by.
#define UNRANKED_ALPHA 0.005 // This rate is for the other of wall time and metric.
#define FUNCTIONS_ALPHA 0.015

// The coverage, in either variant, above which a function is tested, and above which it is hot.
#define TESTED_PCT 0.5
#define HOT_PCT 2.0
#define MAX_HOT_FUNCTIONS 16

#define WALL_RESOLUTION_S 0.001

/** The last decimal place that the program printed for any run, as far as the values show it. */
static double metric_resolution(const struct table *table)
{
	double step = 1;
	for (uint32_t run = 0; run < table->variants->runs.count; run++) {
		double value = fabs(table->metrics[run]);
		while (step > value * 1e-12 &&
		       fabs(remainder(value, step)) > fmin(step, value) * 1e-3)
			step /= 10;
	}
	return step;
}

static double mean_of_known(const double *values, uint32_t count)
{
	double sum = 0, known = 0;
	for (uint32_t i = 0; i < count; i++) {
		sum += isnan(values[i]) ? 0 : values[i];
		known += !isnan(values[i]);
	}
	return sum / known;
}

/** The ranking goes by the metric if all that could win were asked for one, of one direction. */
static bool ranks_by_metric(const struct table *table)
{
	const struct variant *first = NULL;
	for (uint32_t variant = 0; variant < table->variants->count && !first; variant++)
		if (!isnan(table->outcomes[variant].metric))
			first = &table->variants->items[variant];
	ARRAY_EACH(variant, table->variants) {
		// A variant that has lost its stored results no longer knows that it was asked.
		bool asked = first && (variant->has_metric
					       ? variant->more_metric_is_better ==
							 first->more_metric_is_better
					       : variant->sweep && variant->sweep == first->sweep);
		if (!asked && !variant->wrong_answer)
			return false;
	}
	return first;
}

void verdicts_prepare(struct table *table)
{
	const variant_list *variants = table->variants;
	uint32_t runs = variants->runs.count;
	table->walls_s = xcalloc(runs, sizeof(double));
	table->metrics = xcalloc(runs, sizeof(double));
	table->wall_is_disturbed = xcalloc(runs, sizeof(bool));
	table->metric_is_disturbed = xcalloc(runs, sizeof(bool));
	table->is_preempted = xcalloc(runs, sizeof(bool));
	for (uint32_t variant = 0; variant < table->variants->count; variant++)
		EACH_RUN(run, table->variants, variant)
			table->is_preempted[run] =
				preemption_disturbs(table->variants, variant, run);
	for (uint32_t i = 0; i < runs; i++) {
		const struct run *run = &variants->runs.items[i];
		table->walls_s[i] =
			run->imported ? NAN : (double)run->profile.summary.wall_ns / 1e9;
		table->metrics[i] = run->metric;
	}
	table->metric_resolution = metric_resolution(table);
	for (uint32_t index = 0; index < variants->count; index++) {
		const struct variant *variant = &variants->items[index];
		uint32_t first = variant->first_run;
		table->outcomes[index].wall_s =
			mean_of_known(table->walls_s + first, variant->runs);
		table->outcomes[index].metric =
			mean_of_known(table->metrics + first, variant->runs);
		rounds_find_disturbed(table->walls_s + first, variant->runs, WALL_RESOLUTION_S,
				      false, table->wall_is_disturbed + first);
		rounds_find_disturbed(table->metrics + first, variant->runs, 0,
				      variant->more_metric_is_better,
				      table->metric_is_disturbed + first);
	}
	table->ranked_by_metric = ranks_by_metric(table);
}

/** Two variants being compared. */
struct comparison {
	const struct table *table;
	uint32_t base;
	uint32_t own;
	struct pairing pairing;
	double share; // The comparison may use this part of the error rate.
	struct sample_store store;
};

static struct comparison comparison_new(const struct table *table, uint32_t base, uint32_t own,
					double comparisons)
{
	struct comparison comparison = {.table = table, .base = base, .own = own};
	pairing_init(&comparison.pairing, table->variants, base, own);
	comparison.share = comparison.pairing.error_share / comparisons;
	return comparison;
}

static void comparison_fini(struct comparison *comparison)
{
	pairing_fini(&comparison->pairing);
	sample_store_fini(&comparison->store);
}

static struct criteria criteria_of(const struct comparison *comparison, double alpha)
{
	return (struct criteria){
		.alpha = alpha * comparison->share,
		.precision_pct = comparison->table->variants->items[comparison->own].precision_pct,
	};
}

/** A variant with a wrong answer may still lose, so that a gate fails, but it never wins. */
static void heed_obstacle(const struct comparison *comparison, struct change *change)
{
	const struct variant *variants = comparison->table->variants->items;
	bool base_is_wrong = variants[comparison->base].wrong_answer,
	     own_is_wrong = variants[comparison->own].wrong_answer;
	bool wrong_one_loses = base_is_wrong != own_is_wrong &&
			       change->verdict == (own_is_wrong ? VERDICT_SLOWER : VERDICT_FASTER);
	if (change->exists && comparison->pairing.obstacle && !wrong_one_loses)
		change_withhold_verdict(change);
}

/** Judge the change in the metric, or else in wall time. @rounds_needed may be NULL. */
static struct change judge_whole(struct comparison *comparison, bool of_metric,
				 uint32_t *rounds_needed)
{
	const struct table *table = comparison->table;
	struct quantity quantity = {
		.values = table->walls_s,
		.disturbed = table->wall_is_disturbed,
		.base_resolution = WALL_RESOLUTION_S,
		.own_resolution = WALL_RESOLUTION_S,
	};
	if (of_metric)
		quantity = (struct quantity){
			.values = table->metrics,
			.disturbed = table->metric_is_disturbed,
			.base_resolution = table->metric_resolution,
			.own_resolution = table->metric_resolution,
		};
	bool ranked = of_metric == table->ranked_by_metric;
	struct criteria criteria = criteria_of(comparison, ranked ? RANKED_ALPHA : UNRANKED_ALPHA);
	criteria.more_is_faster =
		of_metric && table->variants->items[comparison->own].more_metric_is_better;
	const struct samples *samples =
		pairing_samples(&comparison->pairing, &quantity, &comparison->store);
	struct change change = change_between(samples, criteria);
	heed_obstacle(comparison, &change);
	if (ranked && rounds_needed)
		*rounds_needed = change_rounds_needed(&change,
						      samples->own.count < samples->base.count
							      ? samples->own.count
							      : samples->base.count,
						      criteria);
	return change;
}

struct change verdicts_between(const struct table *table, uint32_t base, uint32_t own)
{
	double others = table->variants->count - 1;
	AUTO(comparison_fini)
	struct comparison comparison = comparison_new(table, base, own, others);
	// No interim test stops for two variants' difference from each other, so the interim tests
	// do not divide its alpha. But the two may be any pair.
	if (base != table->baseline && own != table->baseline)
		comparison.share = 2 / (others * (others + 1));
	return judge_whole(&comparison, table->ranked_by_metric, NULL);
}

/** The Time of one sample. */
static double resolution_s(const struct table *table, uint32_t variant)
{
	uint64_t samples = table_summary(table, variant)->samples;
	return samples ? table->outcomes[variant].time_sum_s / (double)samples : 0;
}

/**
 * The Time of @row in the runs that are compared; it is 0 in a run without samples of it. @times is
 * scratch space, with room for every run.
 */
static const struct samples *sample_row(const struct comparison *comparison,
					const struct table_row *row, double *times,
					struct sample_store *store)
{
	const struct table *table = comparison->table;
	const uint32_t sides[] = {comparison->base, comparison->own};
	for (int side = 0; side < 2; side++)
		EACH_RUN(run, table->variants, sides[side])
			times[run] = row->run_cells[run].present
					     ? row->run_cells[run].values[COLUMN_TIME]
					     : 0;
	struct quantity quantity = {
		.values = times,
		.disturbed = table->wall_is_disturbed,
		.base_resolution = resolution_s(table, comparison->base),
		.own_resolution = resolution_s(table, comparison->own),
	};
	return pairing_samples(&comparison->pairing, &quantity, store);
}

static double larger_coverage(const struct comparison *comparison, const struct table_row *row)
{
	return fmax(table_value(row, comparison->base, COLUMN_COVERAGE),
		    table_value(row, comparison->own, COLUMN_COVERAGE));
}

/** A row's part of the functions' error rate follows its seconds. */
static double row_weight(const struct comparison *comparison, const struct table_row *row)
{
	if (!row->cells[comparison->own].present ||
	    !(larger_coverage(comparison, row) > TESTED_PCT))
		return 0;
	return fmax(table_value(row, comparison->base, COLUMN_TIME), 0) +
	       fmax(table_value(row, comparison->own, COLUMN_TIME), 0);
}

/** The hot functions, which get a second test. Each of their two tests has half of their alpha. */
struct hot_functions {
	uint32_t count;
	struct sample_store stores[MAX_HOT_FUNCTIONS];
	struct samples samples[MAX_HOT_FUNCTIONS];
	struct criteria criteria[MAX_HOT_FUNCTIONS];
	struct change *changes[MAX_HOT_FUNCTIONS];
};

static void judge_functions(struct comparison *comparison, struct table *table)
{
	double weights = 0;
	ARRAY_EACH(row, &table->rows)
		weights += row_weight(comparison, row);
	AUTO_FREE double *times = xcalloc(table->variants->runs.count, sizeof *times);
	struct hot_functions hot = {0};
	ARRAY_EACH(row, &table->rows) {
		struct cell *cell = &row->cells[comparison->own];
		double weight = row_weight(comparison, row);
		bool is_hot = comparison->pairing.paired && weight > 0 &&
			      hot.count < MAX_HOT_FUNCTIONS &&
			      larger_coverage(comparison, row) > HOT_PCT;
		const struct samples *samples =
			sample_row(comparison, row, times,
				   is_hot ? &hot.stores[hot.count] : &comparison->store);
		cell->delta_s = samples->base.count && samples->own.count
					? samples_own_mean(samples) - samples_base_mean(samples)
					: 0;
		if (!cell->present)
			continue;
		struct criteria criteria = criteria_of(
			comparison,
			weight > 0 ? FUNCTIONS_ALPHA * weight / weights / (1 + is_hot) : 0);
		cell->change = change_between(samples, criteria);
		if (is_hot) {
			hot.samples[hot.count] = *samples;
			hot.criteria[hot.count] = criteria;
			hot.changes[hot.count++] = &cell->change;
		}
	}
	for (uint32_t i = 0; i < hot.count; i++)
		if (change_is_undecided(hot.changes[i]))
			anchors_judge(hot.changes[i], hot.samples, hot.count, i, hot.criteria[i]);
	for (uint32_t i = 0; i < hot.count; i++)
		sample_store_fini(&hot.stores[i]);
	ARRAY_EACH(row, &table->rows)
		heed_obstacle(comparison, &row->cells[comparison->own].change);
}

void verdicts_compute(struct table *table)
{
	const variant_list *variants = table->variants;
	table->has_repeats = false;
	for (uint32_t variant = 0; variant < variants->count; variant++) {
		struct outcome *outcome = &table->outcomes[variant];
		outcome->wall_change = outcome->metric_change = (struct change){0};
		outcome->obstacle = OBSTACLE_NONE;
		outcome->rounds = outcome->rounds_needed = 0;
		ARRAY_EACH(row, &table->rows)
			row->cells[variant].change = (struct change){0};
		if (variant == table->baseline)
			continue;
		AUTO(comparison_fini)
		struct comparison comparison =
			comparison_new(table, table->baseline, variant, variants->count - 1);
		outcome->obstacle = comparison.pairing.obstacle;
		outcome->rounds = comparison.pairing.paired ? comparison.pairing.own.count : 0;
		outcome->wall_change = judge_whole(&comparison, false, &outcome->rounds_needed);
		outcome->metric_change = judge_whole(&comparison, true, &outcome->rounds_needed);
		judge_functions(&comparison, table);
		table->has_repeats |= variants->items[variant].runs > 1 &&
				      variants->items[table->baseline].runs > 1;
	}
}
