#include "compare/stats/ranking.h"

#include "base/text.h"
#include "compare/stats/means.h"
#include "compare/stats/verdicts.h"

#include <math.h>

#define MAX_REASONS 3
#define EXPLAINED_SHARE 0.8
#define LEAST_REASON_SHARE 0.1

static uint32_t count_common_variables(const struct variant *one, const struct variant *other)
{
	uint32_t count = 0;
	ARRAY_EACH(first, &one->variables)
		ARRAY_EACH(second, &other->variables)
			count += strcmp(*first, *second) == 0;
	return count;
}

/** The variant of @problem that is most like the table's baseline, and is sound if any is. */
static uint32_t baseline_of_problem(const struct table *table, const char *problem)
{
	const struct variant *variants = table->variants->items;
	uint32_t best = NONE, best_merit = 0;
	for (uint32_t variant = 0; variant < table->variants->count; variant++) {
		if (compare_optional(variants[variant].problem, problem) != 0)
			continue;
		uint32_t merit = variant_is_faulty(&variants[variant])
					 ? 1
					 : 2 + count_common_variables(&variants[variant],
								      &variants[table->baseline]);
		best = merit > best_merit ? variant : best;
		best_merit = merit > best_merit ? merit : best_merit;
	}
	return best;
}

/** A variant that names no problem is taken to solve the baseline's, or else the first one named.
 */
static void choose_baselines(struct table *table)
{
	const variant_list *variants = table->variants;
	const char *usual = variants->items[table->baseline].problem;
	ARRAY_EACH(variant, variants)
		usual = usual ? usual : variant->problem;
	AUTO_INTERNER struct interner problems = {0};
	AUTO_ARRAY index_list baselines = {0};
	for (uint32_t variant = 0; variant < variants->count; variant++) {
		const char *problem = variants->items[variant].problem;
		table->outcomes[variant].baseline = table->baseline;
		if (!problem || strcmp(problem, usual) == 0)
			continue;
		uint32_t number = interner_number(&problems, problem);
		if (number >= baselines.count)
			ARRAY_PUSH(&baselines, baseline_of_problem(table, problem));
		table->outcomes[variant].baseline = baselines.items[number];
	}
	table->has_problems = baselines.count > 0;
}

static void pair_with_baselines(struct table *table)
{
	const variant_list *variants = table->variants;
	if (!table->pairings)
		table->pairings = xcalloc(variants->count, sizeof *table->pairings);
	table->comparisons = 0;
	for (uint32_t variant = 0; variant < variants->count; variant++) {
		uint32_t baseline = table->outcomes[variant].baseline;
		pairing_fini(&table->pairings[variant]);
		pairing_init(&table->pairings[variant], variants, baseline, variant);
		table->comparisons += baseline != variant;
	}
}

/** Of the variants with one build and one run, the baseline stands for all; or else the first. */
static void find_twins(struct table *table)
{
	const struct variant *variants = table->variants->items;
	for (uint32_t variant = 0; variant < table->variants->count; variant++) {
		struct outcome *outcome = &table->outcomes[variant];
		uint32_t twin = outcome->baseline;
		for (uint32_t other = 0;
		     twin != variant && !variants_are_twins(&variants[variant], &variants[twin]);)
			twin = other++;
		outcome->twin = twin == variant ? NONE : twin;
	}
}

/** Whether nothing keeps the variants that can be judged from having places. */
static bool allows_places(const struct table *table)
{
	for (uint32_t variant = 0; variant < table->variants->count; variant++)
		if (variant_run(table->variants, variant)->imported ||
		    table->outcomes[variant].obstacle == OBSTACLE_OTHER_START)
			return false;
	return !table->variants->stretch.clips;
}

/** The score by which @variant is placed: lower is better, and NAN cannot be ranked. */
static double score_of(const struct table *table, uint32_t variant)
{
	const struct variant *own = &table->variants->items[variant];
	const struct outcome *outcome = &table->outcomes[variant];
	if (variant_is_faulty(own) || own->shares_file || outcome->twin != NONE ||
	    outcome->obstacle == OBSTACLE_NO_COMMON_ROUND ||
	    outcome->obstacle == OBSTACLE_MIXED_TURNS ||
	    outcome->obstacle == OBSTACLE_BLOCKED_IN_TURNS)
		return NAN;
	if (!table->ranked_by_metric)
		return outcome->wall_s;
	return own->more_metric_is_better ? -outcome->metric : outcome->metric;
}

struct entry {
	uint32_t variant;
	uint32_t problem; // The problem of the table's baseline is 0, and so comes first.
	double score;
};

static int compare_entries(const void *a, const void *b)
{
	const struct entry *left = a, *right = b;
	if (left->problem != right->problem)
		return ORDER(left->problem, right->problem);
	int order = isnan(left->score) || isnan(right->score)
			    ? ORDER(isnan(left->score) != 0, isnan(right->score) != 0)
			    : ORDER(left->score, right->score);
	return order ? order : ORDER(left->variant, right->variant);
}

static void rank(struct table *table)
{
	bool has_places = allows_places(table);
	AUTO_ARRAY ARRAY(struct entry) entries = {0};
	for (uint32_t variant = 0; variant < table->variants->count; variant++) {
		uint32_t baseline = table->outcomes[variant].baseline;
		ARRAY_PUSH(&entries,
			   (struct entry){variant, baseline == table->baseline ? 0 : baseline + 1,
					  has_places ? score_of(table, variant) : NAN});
	}
	ARRAY_SORT(&entries, compare_entries);
	table->ranking = xcalloc(entries.count, sizeof *table->ranking);
	for (uint32_t i = 0, first = 0; i < entries.count; i++) {
		const struct entry *entry = &entries.items[i];
		first = entry->problem == entries.items[first].problem ? first : i;
		table->ranking[i] = entry->variant;
		table->outcomes[entry->variant].place = isnan(entry->score) ? 0 : i - first + 1;
	}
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
 * A first place is wrong only if it beats the variant that is truly best. So testing it against
 * each rival, at the level of a test against the baseline, keeps the error rate. Such a test counts
 * only if one of the two has a verdict, so it adds nothing to the probability that equal builds get
 * one.
 */
static struct change judge_lead(const struct table *table, uint32_t first, uint32_t rival)
{
	struct change lead = verdicts_between(table, rival, first);
	if (!change_is_clear(&lead) || change_is_clear(table_ranked_change(table, first)) ||
	    change_is_clear(table_ranked_change(table, rival)))
		return lead;
	lead.verdict = VERDICT_INCONCLUSIVE;
	lead.joint_low_pct = fmin(lead.joint_low_pct, 0);
	lead.joint_high_pct = fmax(lead.joint_high_pct, 0);
	return lead;
}

static void judge_leads(struct table *table)
{
	for (uint32_t i = 0; i < table->variants->count; i++) {
		struct outcome *outcome = &table->outcomes[table->ranking[i]];
		if (outcome->place < 2)
			continue;
		uint32_t first = table->ranking[i + 1 - outcome->place];
		outcome->lead = judge_lead(table, first, table->ranking[i]);
		table->outcomes[first].has_contender |= change_is_undecided(&outcome->lead);
	}
}

static void judge(struct table *table)
{
	verdicts_compute(table);
	for (uint32_t variant = 0; variant < table->variants->count; variant++)
		explain(table, variant);
}

void ranking_set_baseline(struct table *table, uint32_t baseline)
{
	table->baseline = baseline;
	choose_baselines(table);
	pair_with_baselines(table);
	judge(table);
}

void ranking_compute(struct table *table)
{
	choose_baselines(table);
	pair_with_baselines(table);
	find_twins(table);
	means_compute(table);
	judge(table);
	rank(table);
	judge_leads(table);
}

uint32_t ranking_closest_rival(const struct table *table, uint32_t position)
{
	uint32_t closest = NONE;
	for (uint32_t i = position + 1;
	     i < table->variants->count && table->outcomes[table->ranking[i]].place > 1; i++) {
		const struct change *lead = &table->outcomes[table->ranking[i]].lead;
		if (lead->verdict != VERDICT_FASTER && !lead->same)
			return table->ranking[i];
		if (closest == NONE || (lead->same && !table->outcomes[closest].lead.same))
			closest = table->ranking[i];
	}
	return closest;
}

bool ranking_needs_rounds(const struct table *table, uint32_t variant)
{
	const struct outcome *outcome = &table->outcomes[variant];
	return outcome->twin == NONE &&
	       (change_is_undecided(table_ranked_change(table, variant)) ||
		change_is_undecided(&outcome->lead) || outcome->has_contender);
}
