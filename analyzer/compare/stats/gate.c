#include "compare/stats/gate.h"

#include "base/text.h"

#include <math.h>

// The coverage, in either variant, above which a function can fail a gate.
#define GATED_PCT 1.0

// A function is taken to have been renamed, or to have had another inlined into it, if functions
// that only the baseline has could account for this share of what it gained.
#define MOVED_SHARE 0.5

static const char *name_of(const struct table *table, uint32_t variant)
{
	return table->variants->items[variant].name;
}

/** Of the metric, or else of wall time. An erratic variant is held to its plain mean. */
static void judge_whole(const struct table *table, uint32_t variant, bool of_metric,
			double limit_pct, string_list *sentences)
{
	const struct outcome *outcome = &table->outcomes[variant];
	const struct change *change = of_metric ? &outcome->metric_change : &outcome->wall_change;
	bool is_rate = of_metric && table->variants->items[variant].more_metric_is_better;
	bool is_worse = is_rate ? change->delta < 0 : change->delta > 0;
	bool is_erratic = outcome->is_erratic && of_metric == table->ranked_by_metric;
	if (!(change->verdict == VERDICT_SLOWER || (is_erratic && is_worse)) ||
	    fabs(change->pct) <= limit_pct)
		return;
	AUTO_FREE char *size =
		isnan(change->pct) ? xstrdup("") : xformat("%.1f%% ", fabs(change->pct));
	AUTO_FREE char *what = of_metric ? xformat("its metric (%+.5g)", change->delta)
					 : xformat("wall time (%+.2f s)", change->delta);
	ARRAY_PUSH(sentences, xformat("%s is %s%s%s than %s in %s", name_of(table, variant),
				      is_erratic ? "erratic, and on average " : "", size,
				      of_metric ? "worse" : "slower",
				      name_of(table, outcome->baseline), what));
}

static void judge_functions(const struct table *table, uint32_t variant, double limit_pct,
			    string_list *sentences)
{
	uint32_t base = table->outcomes[variant].baseline;
	double gone_s = 0;
	ARRAY_EACH(row, &table->rows)
		if (!row->cells[variant].present)
			gone_s += fmax(table_value(row, base, COLUMN_TIME), 0);
	ARRAY_EACH(row, &table->rows) {
		const struct change *change = &row->cells[variant].change;
		if (change->verdict != VERDICT_SLOWER || change->pct <= limit_pct ||
		    gone_s >= MOVED_SHARE * change->delta ||
		    fmax(table_value(row, variant, COLUMN_COVERAGE),
			 table_value(row, base, COLUMN_COVERAGE)) <= GATED_PCT)
			continue;
		ARRAY_PUSH(sentences,
			   isnan(change->pct)
				   ? xformat("%s spends %.2f s in %s, which %s lacks",
					     name_of(table, variant), change->delta, row->label,
					     name_of(table, base))
				   : xformat("%s is %.1f%% slower than %s in %s (%+.2f s)",
					     name_of(table, variant), change->pct,
					     name_of(table, base), row->label, change->delta));
	}
}

void gate_list_failures(const struct table *table, double limit_pct, string_list *sentences)
{
	ARRAY_EACH(failed, &table->variants->failed)
		ARRAY_PUSH(sentences,
			   xformat("%s has no usable run: %s", failed->name, failed->reason));
	for (uint32_t index = 0; index < table->variants->count; index++) {
		const struct variant *variant = &table->variants->items[index];
		const struct outcome *outcome = &table->outcomes[index];
		if (variant->wrong_answer)
			ARRAY_PUSH(sentences, xformat("%s gives a wrong answer", variant->name));
		if (variant->failed_runs.count)
			ARRAY_PUSH(sentences, xformat("%s failed in %u run%s", variant->name,
						      variant->failed_runs.count,
						      plural(variant->failed_runs.count)));
		bool lacks_metric = table->ranked_by_metric && isnan(outcome->metric);
		if (!variant_is_faulty(variant) &&
		    (lacks_metric || (outcome->obstacle && outcome->obstacle != OBSTACLE_FAULTY)))
			ARRAY_PUSH(sentences,
				   xformat("%s cannot be judged; see the warnings", variant->name));
		judge_whole(table, index, false, limit_pct, sentences);
		judge_whole(table, index, true, limit_pct, sentences);
		judge_functions(table, index, limit_pct, sentences);
	}
}
