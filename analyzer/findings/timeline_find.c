// Findings from the timeline. A pattern counts if most of a variant's runs show it.

#include "findings/findings.h"

#include <math.h>

static const char *const kinds[PATTERN_KINDS] = {"start_up", "slowdown", "stall"};

static int compare_stakes(const void *a, const void *b)
{
	return ORDER((*(const struct pattern *const *)a)->stake_s,
		     (*(const struct pattern *const *)b)->stake_s);
}

/** That of the median run, or NULL. */
static const struct pattern *usual_pattern(const struct report *report, uint32_t variant,
					   enum pattern_kind kind)
{
	AUTO_ARRAY ARRAY(const struct pattern *) all = {0};
	EACH_RUN(run, report->table.variants, variant)
		ARRAY_PUSH(&all, &report->run_metrics[run].patterns[kind]);
	ARRAY_SORT(&all, compare_stakes);
	const struct pattern *median = all.count ? all.items[(all.count - 1) / 2] : NULL;
	return median && median->stake_s > 0 ? median : NULL;
}

static struct finding describe(const struct table *table, uint32_t variant, enum pattern_kind kind,
			       const struct pattern *pattern)
{
	const char *name = table->variants->items[variant].name;
	bool several = table->variants->count > 1;
	AUTO_FREE char *culprit =
		pattern->culprit ? finding_name_of(pattern->culprit) : xstrdup("idle time");
	AUTO_FREE char *work = pattern->work ? finding_name_of(pattern->work) : NULL;
	const char *run = several ? name : "the run";
	struct finding finding = {pattern->stake_s, .kind = kinds[kind], .variant = name,
				  .view = "timeline"};
	if (kind == PATTERN_START_UP) {
		finding.remedy = xformat("If that is start-up, --from %.10g leaves it out.",
					 pattern->stake_s);
		finding.text = xformat("The first %.2f s, %.0f%% of %s, pass before %s begins, "
				       "with most in %s. %s",
				       pattern->stake_s,
				       100 * pattern->stake_s / table->outcomes[variant].wall_s,
				       run, work, culprit, finding.remedy);
	} else if (kind == PATTERN_SLOWDOWN) {
		finding.text =
			xformat("%s slows as it goes, unless the rest gets cheaper: %s grows from "
				"%.0f%% of the time to %.0f%%.",
				several ? name : "The run", culprit, 100 * pattern->early_share,
				100 * pattern->late_share);
	} else {
		finding.text =
			xformat("A stall recurs every %.2f s%s%s: %s stops %u times, for at least "
				"%.2f s in all, chiefly in %s.",
				pattern->period_s, several ? " in " : "", several ? name : "", work,
				pattern->count, pattern->stake_s, culprit);
	}
	if (pattern->culprit)
		finding_add_place(&finding,
				  (struct finding_place){NULL, pattern->culprit, pattern->stake_s});
	return finding;
}

void timeline_find(const struct report *report, finding_list *findings)
{
	const struct table *table = &report->table;
	for (int kind = 0; kind < PATTERN_KINDS; kind++) {
		const struct pattern *worst = NULL;
		uint32_t owner = 0;
		for (uint32_t variant = 0; variant < table->variants->count; variant++) {
			const struct pattern *own = usual_pattern(report, variant, kind);
			if (own && !table->variants->items[variant].wrong_answer &&
			    (!worst || own->stake_s > worst->stake_s)) {
				worst = own;
				owner = variant;
			}
		}
		if (worst)
			ARRAY_PUSH(findings, describe(table, owner, kind, worst));
	}
}
