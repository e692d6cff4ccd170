#include "findings/tried.h"

#include "base/text.h"
#include "compare/stats/verdicts.h"
#include "compare/tuning.h"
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

/** Tell what the @remedy gave in the search that @table is the end of, if any. */
static void tell_tuning(const struct table *table, struct topic *topic, const char *remedy)
{
	static const char *const ends[TUNING_OUTCOMES] = {
		[TUNING_KEPT] = "it was kept",
		[TUNING_DROPPED] = "it was not kept",
		[TUNING_SAME_CODE] = "it changed no code",
		[TUNING_WRONG_ANSWER] = "it gave a wrong answer",
		[TUNING_FAILED] = "it failed",
	};
	struct tuning tuning = tuning_of(table);
	struct finding *finding = &topic->finding;
	for (uint32_t i = 0; tuning.stored && i < tuning.stored->tweaks.count; i++) {
		const struct stored_tweak *tweak = &tuning.stored->tweaks.items[i];
		if (compare_optional(tweak->remedy, remedy) != 0)
			continue;
		AUTO_FREE char *text = finding->text;
		AUTO_FREE char *size = isnan(tweak->pct)
					       ? xstrdup("")
					       : xformat("about %+.1f%%, and ", tweak->pct);
		finding->text = xformat("%s The search has tried that: %s%s.", text, size,
					tuning_was_outdone(table, &tuning, tweak)
						? "the winner does not need it"
						: ends[tweak->outcome]);
		const struct outcome *base = &table->outcomes[tuning.baseline];
		finding->tried = (struct change){
			.exists = !isnan(tweak->pct),
			.delta = tweak->pct / 100 *
				 (table->ranked_by_metric ? fabs(base->metric) : base->wall_s),
			.pct = tweak->pct,
			.low_pct = NAN,
			.high_pct = NAN,
			.joint_low_pct = NAN,
			.joint_high_pct = NAN};
		return;
	}
}

bool tried_judge(const struct search *search, struct topic *topic)
{
	const struct table *table = search->table;
	struct finding *finding = &topic->finding;
	const struct remedy *remedy = &finding->remedy;
	if (!remedy->flags && !remedy->variables)
		return true;
	AUTO_FREE char *words = remedy_words(remedy);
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
	if (best_own == NONE) {
		tell_tuning(table, topic, words);
		return true;
	}
	tell(search, finding, best_own, best_other);
	return finding->tried.verdict == VERDICT_FASTER ||
	       gain_pct(table, best_other, &finding->tried) >=
		       fmax(table->variants->items[best_other].precision_pct,
			    DEFAULT_PRECISION_PCT);
}
