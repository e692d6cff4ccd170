#include "findings/conclusions.h"

#include "base/text.h"
#include "compare/stats/ranking.h"
#include "compare/tuning.h"
#include "names/shorten.h"

#include <math.h>

// No more variants than this get a sentence of one kind.
#define MOST_TOLD 8
#define LEAST_EXPLAINED_S 0.005

// A bound beyond this says only that there were too few rounds.
#define LARGEST_BOUND_PCT 999

static const char *name_of(const struct table *table, uint32_t variant)
{
	return table->variants->items[variant].name;
}

/** A bound is rounded outwards, so that it stays true. */
static void add_bound(struct buffer *text, double pct, const char *word)
{
	double scale = pct < 10 ? 10 : 1;
	buffer_format(text, "at most %.*f%% %s", pct < 10, ceil(pct * scale) / scale, word);
}

/** "at most 6% faster and at most 3% slower", for the undecided @change of @variant. */
static char *bounds_of(const struct table *table, uint32_t variant, const struct change *change)
{
	bool more_is_faster =
		table->ranked_by_metric && table->variants->items[variant].more_metric_is_better;
	double less_pct = fabs(change->joint_low_pct), more_pct = change->joint_high_pct;
	struct buffer text = {0};
	add_bound(&text, more_is_faster ? more_pct : less_pct, "faster");
	buffer_add(&text, " and ");
	add_bound(&text, more_is_faster ? less_pct : more_pct, "slower");
	return buffer_take(&text);
}

static bool has_bounds(const struct change *change)
{
	return change->joint_high_pct <= LARGEST_BOUND_PCT &&
	       change->joint_low_pct >= -LARGEST_BOUND_PCT;
}

static bool any_beats(const struct table *table, uint32_t base)
{
	for (uint32_t variant = 0; variant < table->variants->count; variant++)
		if (table->outcomes[variant].baseline == base && table->outcomes[variant].place &&
		    table_ranked_change(table, variant)->verdict == VERDICT_FASTER)
			return true;
	return false;
}

/** Which variant to use, of the problem whose first place is at @position; or NULL. */
static char *lead_of(const struct table *table, uint32_t position, bool is_brief)
{
	uint32_t best = table->ranking[position], rival = ranking_closest_rival(table, position);
	if (rival == NONE)
		return NULL;
	const struct change *lead = &table->outcomes[rival].lead;
	const char *first = name_of(table, best), *other = name_of(table, rival),
		   *problem = table->variants->items[best].problem;
	AUTO_FREE char *scope =
		table->has_problems && problem ? xformat(" for %s", problem) : xstrdup("");
	if (lead->verdict == VERDICT_FASTER && !lead->same)
		return xformat("Use %s%s: it is clearly ahead of %s.", first, scope, other);
	if (lead->same && !table->outcomes[best].has_contender)
		return xformat("Use %s or %s%s: they are the same within %g%%.", first, other,
			       scope, table->variants->items[best].precision_pct);
	uint32_t base = table->outcomes[best].baseline;
	if (is_brief && table_ranked_change(table, best)->verdict == VERDICT_FASTER &&
	    rival != base)
		return xformat("Use %s%s, though its lead over %s is not clear.", first, scope,
			       other);
	if (is_brief && table->outcomes[base].place && !any_beats(table, base))
		return xformat("Nothing is clearly faster than %s%s.", name_of(table, base), scope);
	// A variant's bounds against its baseline stand in the ranking.
	if (best == base || rival == base || !has_bounds(lead) || change_is_clear(lead))
		return xformat("First place%s is not clear between %s and %s.", scope, first,
			       other);
	AUTO_FREE char *bounds = bounds_of(table, best, lead);
	return xformat("First place%s is not clear: %s is %s than %s.", scope, first, bounds,
		       other);
}

static char *explanation_of(const struct table *table, uint32_t variant, size_t name_columns)
{
	const struct outcome *outcome = &table->outcomes[variant];
	struct buffer text = {0};
	buffer_format(&text, "%s takes %.2f s %s than %s", table->variants->items[variant].name,
		      fabs(outcome->wall_change.delta),
		      outcome->wall_change.delta < 0 ? "less" : "more",
		      name_of(table, outcome->baseline));
	ARRAY_EACH(reason, &outcome->reasons) {
		AUTO_FREE char *safe = printable(reason->label ? reason->label : "idle time");
		AUTO_FREE char *name = shorten_name(safe, name_columns < 32 ? 32 : name_columns);
		buffer_format(&text, "%s %+.2f s in %s",
			      reason == outcome->reasons.items ? ":" : ",", reason->delta_s, name);
	}
	buffer_add_char(&text, '.');
	return buffer_take(&text);
}

/** Why @variant has no place or no verdict, or NULL. */
static char *obstacle_of(const struct table *table, uint32_t variant)
{
	const struct outcome *outcome = &table->outcomes[variant];
	const char *name = name_of(table, variant), *base = name_of(table, outcome->baseline);
	if (outcome->twin != NONE)
		return xformat("%s is the same build as %s: they have the same machine code.", name,
			       name_of(table, outcome->twin));
	if (outcome->obstacle == OBSTACLE_NO_COMMON_ROUND)
		return xformat("%s ran in no round with %s, so it has no verdict.", name, base);
	if (outcome->obstacle == OBSTACLE_MIXED_TURNS)
		return xformat("%s and %s did not both run in turns, so there is no verdict.", name,
			       base);
	if (outcome->obstacle == OBSTACLE_BLOCKED_IN_TURNS)
		return xformat(
			"%s has no verdict: in turns, it or %s was stopped while blocked, "
			"and the time that this hides could decide. Run them without `turns`.",
			name, base);
	return NULL;
}

static void add_rounds_needed(struct buffer *text, uint32_t rounds)
{
	buffer_format(text, "%s %u more round%s would settle",
		      rounds < MOST_ROUNDS_FORESEEN ? "About" : "Over", rounds, plural(rounds));
}

/** What is known of a variant without a clear difference from the baseline, or NULL. */
static char *standing_of(const struct table *table, uint32_t variant)
{
	const struct change *change = table_ranked_change(table, variant);
	const struct outcome *outcome = &table->outcomes[variant];
	const char *name = name_of(table, variant), *base = name_of(table, outcome->baseline);
	if (change->same)
		return xformat("%s is the same as %s within %g%%.", name, base,
			       table->variants->items[variant].precision_pct);
	if (!change_is_undecided(change) || isnan(change->joint_low_pct))
		return NULL;
	AUTO_FREE char *bounds = has_bounds(change) ? bounds_of(table, variant, change) : NULL;
	struct buffer text = {0};
	if (bounds)
		buffer_format(&text, "%s is undecided: %s than %s.", name, bounds, base);
	else
		buffer_format(&text, "%s is undecided: its few runs set no bound on its change.",
			      name);
	if (outcome->rounds_needed) {
		buffer_add_char(&text, ' ');
		add_rounds_needed(&text, outcome->rounds_needed);
		buffer_add(&text, " it.");
	}
	return buffer_take(&text);
}

static char *erratic_runs_of(const struct table *table, uint32_t variant)
{
	AUTO_BUFFER struct buffer numbers = {0};
	uint32_t count = 0;
	EACH_RUN(run, table->variants, variant)
		if (table->is_slow[run])
			buffer_format(&numbers, "%s%u", count++ ? ", " : "",
				      table->variants->runs.items[run].number);
	return xformat("%s is erratic: %u of its %u runs (%s) were far %s than its others, while "
		       "the machine was no slower.",
		       name_of(table, variant), count, table->variants->items[variant].runs,
		       numbers.bytes, table->ranked_by_metric ? "worse" : "slower");
}

static void tell_disturbed(const struct table *table, bool is_brief, string_list *sentences)
{
	const variant_list *variants = table->variants;
	AUTO_BUFFER struct buffer list = {0};
	for (uint32_t variant = 0; variant < variants->count; variant++) {
		AUTO_BUFFER struct buffer numbers = {0};
		uint32_t count = 0;
		EACH_RUN(run, variants, variant)
			if (table_run_is_disturbed(table, run) &&
			    !(table->is_slow[run] && table->outcomes[variant].is_erratic))
				buffer_format(&numbers, "%s%u", count++ ? ", " : "",
					      variants->runs.items[run].number);
		if (count) {
			buffer_separate(&list, "; ");
			buffer_format(&list, "run%s %s of %s", plural(count), numbers.bytes,
				      name_of(table, variant));
		}
	}
	if (list.length)
		ARRAY_PUSH(sentences,
			   is_brief ? xformat("Disturbed: %s.", list.bytes)
				    : xformat("Disturbed (*): %s. They count like any other.",
					      list.bytes));
}

/** The first place of a problem or, if that is its baseline, the second. */
static bool is_best_rival(const struct table *table, uint32_t position)
{
	const struct outcome *outcome = &table->outcomes[table->ranking[position]];
	return table->ranking[position] != outcome->baseline &&
	       (outcome->place == 1 ||
		(outcome->place == 2 && table->ranking[position - 1] == outcome->baseline));
}

static void tell_explanations(const struct table *table, size_t name_columns, bool is_brief,
			      string_list *sentences)
{
	for (uint32_t position = 0, told = 0; position < table->variants->count; position++) {
		const struct outcome *outcome = &table->outcomes[table->ranking[position]];
		if (outcome->reasons.count &&
		    fabs(outcome->wall_change.delta) >= LEAST_EXPLAINED_S &&
		    (!is_brief || is_best_rival(table, position)) && told++ < MOST_TOLD)
			ARRAY_PUSH(sentences,
				   explanation_of(table, table->ranking[position], name_columns));
	}
}

/** Tell what it would take to decide the best rivals. Returns whether any is undecided. */
static bool tell_open_rivals(const struct table *table, string_list *sentences)
{
	bool is_open = false;
	for (uint32_t position = 0; position < table->variants->count; position++) {
		uint32_t variant = table->ranking[position];
		const struct outcome *outcome = &table->outcomes[variant];
		if (!is_best_rival(table, position) ||
		    !change_is_undecided(table_ranked_change(table, variant)))
			continue;
		is_open = true;
		if (!outcome->rounds_needed)
			continue;
		struct buffer text = {0};
		add_rounds_needed(&text, outcome->rounds_needed);
		buffer_format(&text, " %s against %s.", name_of(table, variant),
			      name_of(table, outcome->baseline));
		ARRAY_PUSH(sentences, buffer_take(&text));
	}
	return is_open;
}

void conclusions_add(const struct table *table, size_t name_columns, bool is_brief,
		     string_list *sentences)
{
	// The result of a search says which build to use, and where it gains.
	bool is_told_elsewhere = is_brief && tuning_of(table).has_winner;
	for (uint32_t position = 0;
	     table->has_repeats && !is_told_elsewhere && position < table->variants->count;
	     position++) {
		char *lead = table->outcomes[table->ranking[position]].place == 1
				     ? lead_of(table, position, is_brief)
				     : NULL;
		if (lead)
			ARRAY_PUSH(sentences, lead);
	}
	for (uint32_t variant = 0, told = 0; variant < table->variants->count; variant++)
		if (table->outcomes[variant].is_erratic && told++ < MOST_TOLD)
			ARRAY_PUSH(sentences, erratic_runs_of(table, variant));
	if (!is_told_elsewhere)
		tell_explanations(table, name_columns, is_brief, sentences);
	bool single = false;
	for (uint32_t position = 0, told = 0; position < table->variants->count; position++) {
		uint32_t variant = table->ranking[position];
		const struct outcome *outcome = &table->outcomes[variant];
		single |= outcome->wall_change.exists &&
			  outcome->wall_change.verdict == VERDICT_UNTESTED && !outcome->obstacle;
		if (told == MOST_TOLD)
			continue;
		char *standing = obstacle_of(table, variant);
		standing = standing || is_brief ? standing : standing_of(table, variant);
		told += standing != NULL;
		if (standing)
			ARRAY_PUSH(sentences, standing);
	}
	if (!is_brief || tell_open_rivals(table, sentences))
		tell_disturbed(table, is_brief, sentences);
	if (single)
		ARRAY_PUSH(
			sentences,
			xstrdup("Single runs cannot tell a change from noise. For a verdict, use "
				"`crossprof sweep`, or 5 runs each."));
}
