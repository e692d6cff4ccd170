#include "compare/stats/ranking.h"

#include "base/text.h"
#include "compare/stats/verdicts.h"

#include <math.h>

// The coverage, in either variant, above which a function can fail a gate.
#define GATED_PCT 1.0

#define MAX_REASONS 3
#define EXPLAINED_SHARE 0.8
#define LEAST_REASON_SHARE 0.1

/**
 * The score by which @variant is placed: lower is better, and NAN cannot be ranked. Variants may
 * have run in different rounds, at different speeds of the machine, so each is placed by its change
 * against the baseline's runs beside it.
 */
static double score_of(const struct table *table, uint32_t variant)
{
	const struct variant *own = &table->variants->items[variant];
	const struct outcome *outcome = &table->outcomes[variant],
			     *base = &table->outcomes[table->baseline];
	if (own->wrong_answer || own->shares_file ||
	    outcome->obstacle == OBSTACLE_NO_COMMON_ROUND || table->variants->stretch.clips)
		return NAN;
	const struct change *change = table_ranked_change(table, variant);
	double score = table->ranked_by_metric ? outcome->metric : outcome->wall_s;
	double from = table->ranked_by_metric ? base->metric : base->wall_s;
	if (change->paired)
		score = isnan(change->pct) ? from + change->delta : from * (1 + change->pct / 100);
	return table->ranked_by_metric && own->more_metric_is_better ? -score : score;
}

static int compare_scores(const void *a, const void *b, void *table)
{
	uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
	double first = score_of(table, left), second = score_of(table, right);
	int order = isnan(first) || isnan(second) ? ORDER(isnan(first) != 0, isnan(second) != 0)
						  : ORDER(first, second);
	return order ? order : ORDER(left, right);
}

static void rank(struct table *table)
{
	const variant_list *variants = table->variants;
	table->ranking = xcalloc(variants->count, sizeof *table->ranking);
	for (uint32_t variant = 0; variant < variants->count; variant++)
		table->ranking[variant] = variant;
	qsort_r(table->ranking, variants->count, sizeof *table->ranking, compare_scores, table);
	for (uint32_t place = 0;
	     place < variants->count && !isnan(score_of(table, table->ranking[place])); place++)
		table->outcomes[table->ranking[place]].place = place + 1;
}

static int compare_reasons(const void *a, const void *b)
{
	const struct reason *left = a, *right = b;
	int order = ORDER(fabs(right->delta_s), fabs(left->delta_s));
	return order ? order : compare_optional(left->label, right->label);
}

/** Wall time is the sum of Time and idle time, and so is its change. */
static void explain(struct table *table, uint32_t variant)
{
	struct outcome *outcome = &table->outcomes[variant];
	double whole_s = outcome->idle_delta_s =
		outcome->wall_change.exists ? outcome->wall_change.delta : NAN;
	ARRAY_EACH(row, &table->rows)
		outcome->idle_delta_s -= row->cells[variant].delta_s;
	outcome->reasons.count = 0;
	if (!table_difference_holds(table, variant) || whole_s == 0)
		return;
	ARRAY_PUSH(&outcome->reasons, (struct reason){NULL, outcome->idle_delta_s});
	ARRAY_EACH(row, &table->rows)
		ARRAY_PUSH(&outcome->reasons,
			   (struct reason){row->label, row->cells[variant].delta_s});
	ARRAY_SORT(&outcome->reasons, compare_reasons);

	uint32_t kept = 0;
	double explained = 0;
	ARRAY_EACH(reason, &outcome->reasons) {
		if (kept == MAX_REASONS || explained >= EXPLAINED_SHARE ||
		    reason->delta_s / whole_s < LEAST_REASON_SHARE)
			continue;
		explained += reason->delta_s / whole_s;
		outcome->reasons.items[kept++] = *reason;
	}
	outcome->reasons.count = kept;
}

/**
 * The two best are picked after the fact, from all pairs of variants. Their test counts only if one
 * of them has a verdict, so it adds nothing to the probability that equal builds get one.
 */
static void judge_lead(struct table *table)
{
	uint32_t count = table->variants->count;
	if (count < 2 || table->outcomes[table->ranking[1]].place != 2)
		return;
	uint32_t first = table->ranking[0], second = table->ranking[1];
	table->lead = verdicts_between(table, second, first);
	if (!change_is_clear(&table->lead) || change_is_clear(table_ranked_change(table, first)) ||
	    change_is_clear(table_ranked_change(table, second)))
		return;
	table->lead.verdict = VERDICT_INCONCLUSIVE;
	table->lead.joint_low_pct = fmin(table->lead.joint_low_pct, 0);
	table->lead.joint_high_pct = fmax(table->lead.joint_high_pct, 0);
}

void ranking_set_baseline(struct table *table, uint32_t baseline)
{
	table->baseline = baseline;
	verdicts_compute(table);
	for (uint32_t variant = 0; variant < table->variants->count; variant++)
		explain(table, variant);
}

void ranking_compute(struct table *table)
{
	verdicts_prepare(table);
	ranking_set_baseline(table, table->baseline);
	rank(table);
	judge_lead(table);
}

static void note_slowdown(const struct table *table, uint32_t variant, const char *what,
			  const struct change *change, double limit_pct, string_list *sentences)
{
	if (change->verdict != VERDICT_SLOWER || change->pct <= limit_pct)
		return;
	const char *name = table->variants->items[variant].name,
		   *base = table->variants->items[table->baseline].name;
	ARRAY_PUSH(sentences, isnan(change->pct)
				      ? xformat("%s spends %.2f s in %s, which %s lacks", name,
						change->delta, what, base)
				      : xformat("%s is %.1f%% slower than %s in %s (%+.2f s)", name,
						change->pct, base, what, change->delta));
}

void ranking_list_slowdowns(const struct table *table, double limit_pct, string_list *sentences)
{
	ARRAY_EACH(failed, &table->variants->failed)
		ARRAY_PUSH(sentences,
			   xformat("%s has no usable run: %s", failed->name, failed->reason));
	for (uint32_t variant = 0; variant < table->variants->count; variant++) {
		if (table->outcomes[variant].obstacle > OBSTACLE_WRONG_ANSWER)
			ARRAY_PUSH(sentences, xformat("%s cannot be judged; see the warnings",
						      table->variants->items[variant].name));
		note_slowdown(table, variant, "wall time", &table->outcomes[variant].wall_change,
			      limit_pct, sentences);
		ARRAY_EACH(row, &table->rows)
			if (fmax(table_value(row, variant, COLUMN_COVERAGE),
				 table_value(row, table->baseline, COLUMN_COVERAGE)) > GATED_PCT)
				note_slowdown(table, variant, row->label,
					      &row->cells[variant].change, limit_pct, sentences);
	}
}
