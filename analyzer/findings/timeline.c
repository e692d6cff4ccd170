#include "findings/timeline.h"

static int compare_stakes(const void *a, const void *b)
{
	return ORDER((*(const struct pattern *const *)a)->stake_s,
		     (*(const struct pattern *const *)b)->stake_s);
}

/** The pattern of @kind in the variant's median run, or NULL if that run does not show it. */
static const struct pattern *usual_pattern(const struct search *search, enum pattern_kind kind)
{
	AUTO_ARRAY ARRAY(const struct pattern *) all = {0};
	EACH_RUN(run, search->table->variants, search->variant)
		ARRAY_PUSH(&all, &search->measures->runs[run].patterns[kind]);
	ARRAY_SORT(&all, compare_stakes);
	const struct pattern *median = all.count ? all.items[(all.count - 1) / 2] : NULL;
	return median && median->stake_s > 0 ? median : NULL;
}

/** The name of @row, where NULL is idle time. It is valid as long as @search is. */
static const char *name_of(struct search *search, const struct table_row *row)
{
	return row ? intern_owned(&search->strings, finding_name(row->label)) : "idle time";
}

static void offer(struct search *search, const struct pattern *pattern, char *text, char *remedy)
{
	search_offer_in(search, NULL, pattern->culprit,
			(struct finding){.stake_s = pattern->stake_s,
					 .text = text,
					 .remedy.text = remedy,
					 .variant = search_name(search, search->variant)});
}

void find_start_up(struct search *search)
{
	const struct pattern *pattern = usual_pattern(search, PATTERN_START_UP);
	if (!pattern)
		return;
	char *remedy =
		xformat("If that is start-up, --from %.10g leaves it out.", pattern->stake_s);
	char *text = xformat(
		"The first %.2f s, %.0f%% of %s, pass before %s begins, with most in %s. %s",
		pattern->stake_s, search_wall_pct(search, pattern->stake_s),
		search_name_or(search, "the run"), name_of(search, pattern->work),
		name_of(search, pattern->culprit), remedy);
	offer(search, pattern, text, remedy);
}

void find_slowdown(struct search *search)
{
	const struct pattern *pattern = usual_pattern(search, PATTERN_SLOWDOWN);
	if (!pattern || !pattern->culprit)
		return;
	char *text = xformat("%s slows as it goes, unless the rest gets cheaper: %s grows from "
			     "%.0f%% of the time to %.0f%%.",
			     search_name_or(search, "The run"), name_of(search, pattern->culprit),
			     100 * pattern->early_share, 100 * pattern->late_share);
	offer(search, pattern, text, NULL);
}

void find_stall(struct search *search)
{
	const struct pattern *pattern = usual_pattern(search, PATTERN_STALL);
	if (!pattern || !pattern->culprit)
		return;
	char *text = xformat("A stall recurs every %.2f s%s: %s stops %u times, for at least %.2f "
			     "s in all, chiefly in %s.",
			     pattern->period_s, search_in_variant(search),
			     name_of(search, pattern->work), pattern->count, pattern->stake_s,
			     name_of(search, pattern->culprit));
	offer(search, pattern, text, NULL);
}
