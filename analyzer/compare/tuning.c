#include "compare/tuning.h"

#include "base/text.h"
#include "compare/stats/verdicts.h"

// A search's estimates come from one or two runs, so a smaller gain may well be noise.
#define CLEAR_GAIN_PCT 5

struct tuning tuning_of(const struct table *table)
{
	const variant_list *variants = table->variants;
	struct tuning tuning = {.finalist = NONE};
	if (!variants->tuned_sweep || variants->stretch.is_cut)
		return tuning;
	// Further variants would take a share of the error rate, and so change the verdict.
	ARRAY_EACH(variant, variants)
		if (variant->sweep != 1)
			return tuning;
	tuning.stored = &variants->tuned_sweep->tuning;
	if (variants->count != 2 ||
	    compare_optional(variants->items[1].name, tuning.stored->finalist) != 0)
		return tuning;
	tuning.finalist = 1;
	tuning.has_winner = strcmp(tuning.stored->best, tuning.stored->finalist) == 0;
	tuning.change = verdicts_between(table, tuning.baseline, tuning.finalist);
	return tuning;
}

bool tuning_was_outdone(const struct table *table, const struct tuning *tuning,
			const struct stored_tweak *tweak)
{
	bool more_is_better = table->ranked_by_metric &&
			      table->variants->items[tuning->baseline].more_metric_is_better;
	return tuning->has_winner && tweak->outcome == TUNING_DROPPED &&
	       (more_is_better ? tweak->pct : -tweak->pct) >= CLEAR_GAIN_PCT;
}
