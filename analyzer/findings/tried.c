#include "findings/tried.h"

#include "base/text.h"
#include "compare/stats/verdicts.h"
#include "findings/settings.h"

#include <math.h>

/** Whether @other is @own with the words of @remedy, and otherwise the same. */
static bool has_tried(const struct search *search, uint32_t own, uint32_t other, const char *remedy)
{
	if (own == other || !search_ran_alike(search, own, other))
		return false;
	AUTO(settings_difference_fini)
	struct settings_difference difference = settings_difference(search->table, own, other);
	return settings_differ_by(&difference, remedy);
}

static struct change change_from(const struct table *table, uint32_t own, uint32_t other)
{
	return own == table->outcomes[other].baseline ? *table_ranked_change(table, other)
						      : verdicts_between(table, own, other);
}

/** The percentage by which @change, of @variant, is for the better. */
static double gain_pct(const struct table *table, uint32_t variant, const struct change *change)
{
	return table->ranked_by_metric && table->variants->items[variant].more_metric_is_better
		       ? change->pct
		       : -change->pct;
}

static void tell(const struct search *search, struct finding *finding, uint32_t own, uint32_t other)
{
	const struct table *table = search->table;
	AUTO_FREE char *text = finding->text;
	finding->text =
		xformat("%s %s has tried that: %+.1f%% against %s%s.", text,
			search_name(search, other), finding->tried.pct, search_name(search, own),
			variant_is_faulty(&table->variants->items[other]) ? ", but it is faulty"
			: finding->tried.verdict == VERDICT_INCONCLUSIVE  ? ", which may be noise"
									  : "");
	double gain_s = table->outcomes[own].wall_s - table->outcomes[other].wall_s;
	if (gain_s > 0)
		finding->gain_s = gain_s;
}

bool tried_judge(const struct search *search, struct topic *topic)
{
	const struct table *table = search->table;
	struct finding *finding = &topic->finding;
	const struct remedy *remedy = &finding->remedy;
	if (!remedy->flags && !remedy->variables)
		return true;
	AUTO_FREE char *words = xformat("%s %s", remedy->flags ? remedy->flags : "",
					remedy->variables ? remedy->variables : "");
	uint32_t best_own = NONE, best_other = NONE;
	ARRAY_EACH(own, &topic->sharers)
		for (uint32_t other = 0; other < table->variants->count; other++) {
			if (!has_tried(search, *own, other, words))
				continue;
			struct change change = change_from(table, *own, other);
			// The trial that began at the finding's own variant is told, if there is
			// one.
			if (!change.exists || isnan(change.pct) || best_own == topic->variant ||
			    (best_own != NONE && *own != topic->variant &&
			     gain_pct(table, other, &change) <=
				     gain_pct(table, other, &finding->tried)))
				continue;
			finding->tried = change;
			best_own = *own;
			best_other = other;
		}
	if (best_own == NONE)
		return true;
	tell(search, finding, best_own, best_other);
	return finding->tried.verdict == VERDICT_FASTER ||
	       gain_pct(table, best_other, &finding->tried) >=
		       fmax(table->variants->items[best_other].precision_pct,
			    DEFAULT_PRECISION_PCT);
}
