#include "compare/stats/verdicts.h"

#include "compare/stats/means.h"
#include "compare/stats/skipped.h"

#include <math.h>

#define RANKED_ALPHA 0.03    // This rate is for what the ranking goes by.
#define UNRANKED_ALPHA 0.005 // This rate is for the other of wall time and metric.
#define FUNCTIONS_ALPHA 0.015

// The coverage, in either variant, above which a function is tested.
#define TESTED_PCT 0.5

/** Two variants being compared. */
struct comparison {
	const struct table *table;
	uint32_t base;
	uint32_t own;
	struct pairing pairing; // Its runs of the pair belong to the table, or to `spare`.
	struct pairing spare;
	double share; // of the error rate
	struct sample_store store;
};

static struct comparison comparison_new(const struct table *table, uint32_t base, uint32_t own)
{
	struct comparison comparison = {.table = table, .base = base, .own = own};
	comparison.pairing =
		*pairing_find(table->pairings, table->variants, base, own, &comparison.spare);
	pairing_add_others(&comparison.pairing, table->variants, own, table->pairings);
	if (!comparison.pairing.obstacle && skipped_parts_differ(table, base, own))
		comparison.pairing.obstacle = OBSTACLE_OTHER_START;
	comparison.share = comparison.pairing.error_share / table->comparisons;
	return comparison;
}

static void comparison_fini(struct comparison *comparison)
{
	free(comparison->pairing.others.items);
	pairing_fini(&comparison->spare);
	sample_store_fini(&comparison->store);
}

static struct criteria criteria_of(const struct comparison *comparison, double alpha)
{
	return (struct criteria){
		.alpha = alpha * comparison->share,
		.precision_pct = comparison->table->variants->items[comparison->own].precision_pct};
}

/** A faulty variant may still lose, but it never wins. Noise alone parts a build from itself. */
static struct change judge(struct comparison *comparison, const struct quantity *quantity,
			   struct criteria criteria)
{
	struct change change = change_between(
		pairing_samples(&comparison->pairing, quantity, &comparison->store), criteria);
	const struct variant *base = &comparison->table->variants->items[comparison->base],
			     *own = &comparison->table->variants->items[comparison->own];
	bool faulty_one_loses =
		variant_is_faulty(base) != variant_is_faulty(own) &&
		change.verdict == (variant_is_faulty(own) ? VERDICT_SLOWER : VERDICT_FASTER);
	if (change.exists && comparison->pairing.obstacle && !faulty_one_loses) {
		change_withhold_verdict(&change);
	} else if (change.verdict != VERDICT_UNTESTED && variants_are_twins(base, own)) {
		change_withhold_verdict(&change);
		change.verdict = VERDICT_INCONCLUSIVE;
		change.same = true;
	}
	return change;
}

/** Judge the metric, or else wall time. @rounds_needed may be NULL. */
static struct change judge_whole(struct comparison *comparison, bool of_metric,
				 uint32_t *rounds_needed)
{
	const struct table *table = comparison->table;
	const struct outcome *base = &table->outcomes[comparison->base],
			     *own = &table->outcomes[comparison->own];
	struct quantity quantity = means_quantity(table, of_metric, comparison->own);
	quantity.base_mean = of_metric ? base->metric : base->wall_s;
	quantity.own_mean = of_metric ? own->metric : own->wall_s;
	bool ranked = of_metric == table->ranked_by_metric;
	struct criteria criteria = criteria_of(comparison, ranked ? RANKED_ALPHA : UNRANKED_ALPHA);
	criteria.more_is_faster = quantity.more_is_faster;
	struct change change = judge(comparison, &quantity, criteria);
	const struct sample_store *store = &comparison->store;
	if (ranked && rounds_needed)
		*rounds_needed = change_rounds_needed(
			&change,
			store->own.count < store->base.count ? store->own.count : store->base.count,
			criteria);
	return change;
}

struct change verdicts_between(const struct table *table, uint32_t base, uint32_t own)
{
	AUTO(comparison_fini) struct comparison comparison = comparison_new(table, base, own);
	return judge_whole(&comparison, table->ranked_by_metric, NULL);
}

/** A function without samples counts as 0 s. */
static double time_of(const struct cell *cell)
{
	return cell->present ? cell->values[COLUMN_TIME] : 0;
}

/** @times has room for every run, and is filled for those that @comparison uses. */
static struct quantity row_quantity(const struct comparison *comparison,
				    const struct table_row *row, double *times)
{
	const struct pairing *pairing = &comparison->pairing;
	const index_list *lists[] = {&pairing->base, &pairing->own, &pairing->others};
	for (size_t i = 0; i < COUNT_OF(lists); i++)
		ARRAY_EACH(run, lists[i])
			times[*run] = time_of(&row->run_cells[*run]);
	return (struct quantity){
		.values = times,
		.base_resolution = table_sample_time_s(comparison->table, comparison->base),
		.own_resolution = table_sample_time_s(comparison->table, comparison->own),
		.base_mean = time_of(&row->cells[comparison->base]),
		.own_mean = time_of(&row->cells[comparison->own])};
}

/** A row's part of the functions' error rate follows its seconds. */
static double row_weight(const struct comparison *comparison, const struct table_row *row)
{
	if (!row->cells[comparison->own].present ||
	    !(fmax(table_value(row, comparison->base, COLUMN_COVERAGE),
		   table_value(row, comparison->own, COLUMN_COVERAGE)) > TESTED_PCT))
		return 0;
	return fmax(table_value(row, comparison->base, COLUMN_TIME), 0) +
	       fmax(table_value(row, comparison->own, COLUMN_TIME), 0);
}

static void judge_functions(struct comparison *comparison, struct table *table)
{
	double weights = 0;
	ARRAY_EACH(row, &table->rows)
		weights += row_weight(comparison, row);
	AUTO_FREE double *times = xcalloc(table->variants->runs.count, sizeof *times);
	ARRAY_EACH(row, &table->rows) {
		struct cell *cell = &row->cells[comparison->own];
		double delta_s = time_of(cell) - time_of(&row->cells[comparison->base]);
		cell->delta_s = isnan(delta_s) ? 0 : delta_s;
		if (!cell->present)
			continue;
		double weight = row_weight(comparison, row);
		struct quantity quantity = row_quantity(comparison, row, times);
		cell->change =
			judge(comparison, &quantity,
			      criteria_of(comparison,
					  weight > 0 ? FUNCTIONS_ALPHA * weight / weights : 0));
	}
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
		if (variant == outcome->baseline)
			continue;
		AUTO(comparison_fini)
		struct comparison comparison = comparison_new(table, outcome->baseline, variant);
		outcome->obstacle = comparison.pairing.obstacle;
		outcome->rounds = comparison.pairing.paired ? comparison.pairing.own.count : 0;
		outcome->wall_change = judge_whole(&comparison, false, &outcome->rounds_needed);
		outcome->metric_change = judge_whole(&comparison, true, &outcome->rounds_needed);
		judge_functions(&comparison, table);
		table->has_repeats |= variants->items[variant].runs > 1 &&
				      variants->items[outcome->baseline].runs > 1;
	}
}
