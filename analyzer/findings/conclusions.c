#include "findings/conclusions.h"

#include "base/text.h"
#include "names/shorten.h"

#include <math.h>

// No more variants than this get a sentence of one kind.
#define MOST_TOLD 8
#define LEAST_EXPLAINED_S 0.005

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

static void tell_lead(const struct table *table, string_list *sentences)
{
	const struct change *lead = &table->lead;
	if (!lead->exists || !table->has_repeats)
		return;
	uint32_t best = table->ranking[0];
	const char *first = name_of(table, best), *second = name_of(table, table->ranking[1]);
	bool has_baseline = best == table->baseline || table->ranking[1] == table->baseline;
	if (lead->verdict == VERDICT_FASTER && !lead->same) {
		ARRAY_PUSH(sentences,
			   xformat("First place is clear: %s is ahead of %s.", first, second));
	} else if (lead->same) {
		ARRAY_PUSH(sentences,
			   xformat("First place is shared: %s and %s are the same within %g%%.",
				   first, second, table->variants->items[best].precision_pct));
	} else if (has_baseline || isnan(lead->joint_low_pct) || change_is_clear(lead)) {
		ARRAY_PUSH(sentences,
			   xformat("First place is not clear between %s and %s.", first, second));
	} else {
		AUTO_FREE char *bounds = bounds_of(table, best, lead);
		ARRAY_PUSH(sentences, xformat("First place is not clear: %s is %s than %s.", first,
					      bounds, second));
	}
}

static char *explanation_of(const struct table *table, uint32_t variant, size_t name_columns)
{
	const struct outcome *outcome = &table->outcomes[variant];
	struct buffer text = {0};
	buffer_format(&text, "%s takes %.2f s %s than %s", table->variants->items[variant].name,
		      fabs(outcome->wall_change.delta),
		      outcome->wall_change.delta < 0 ? "less" : "more",
		      table->variants->items[table->baseline].name);
	ARRAY_EACH(reason, &outcome->reasons) {
		AUTO_FREE char *safe = printable(reason->label ? reason->label : "idle time");
		AUTO_FREE char *name = shorten_name(safe, name_columns < 32 ? 32 : name_columns);
		buffer_format(&text, "%s %+.2f s in %s",
			      reason == outcome->reasons.items ? ":" : ",", reason->delta_s, name);
	}
	buffer_add_char(&text, '.');
	return buffer_take(&text);
}

/** What is known of a variant without a clear difference from the baseline, or NULL. */
static char *standing_of(const struct table *table, uint32_t variant)
{
	const struct change *change = table_ranked_change(table, variant);
	const struct outcome *outcome = &table->outcomes[variant];
	const char *name = name_of(table, variant), *base = name_of(table, table->baseline);
	if (outcome->obstacle == OBSTACLE_NO_COMMON_ROUND)
		return xformat("%s ran in no round with %s, so it has no verdict.", name, base);
	if (change->same)
		return xformat("%s is the same as %s within %g%%.", name, base,
			       table->variants->items[variant].precision_pct);
	if (!change_is_undecided(change) || isnan(change->joint_low_pct))
		return NULL;
	AUTO_FREE char *bounds = bounds_of(table, variant, change);
	struct buffer text = {0};
	buffer_format(&text, "%s is undecided: %s than %s.", name, bounds, base);
	if (outcome->rounds_needed)
		buffer_format(&text, " %s %u more round%s would settle it.",
			      outcome->rounds_needed < MOST_ROUNDS_FORESEEN ? "About" : "Over",
			      outcome->rounds_needed, plural(outcome->rounds_needed));
	return buffer_take(&text);
}

static void tell_disturbed(const struct table *table, string_list *sentences)
{
	const variant_list *variants = table->variants;
	AUTO_BUFFER struct buffer list = {0};
	bool paired = false, uneven = false;
	for (uint32_t variant = 0; variant < variants->count; variant++) {
		uint32_t rounds = table->outcomes[variant].rounds;
		paired |= rounds > 0;
		uneven |= rounds && (rounds < variants->items[variant].runs ||
				     rounds < variants->items[table->baseline].runs);
		AUTO_BUFFER struct buffer numbers = {0};
		uint32_t count = 0;
		EACH_RUN(run, variants, variant)
			if (table_run_is_disturbed(table, run))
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
			   xformat("Disturbed (*): %s. They count in the means%s.", list.bytes,
				   paired ? " and tests, but not in a change's size if enough "
					    "rounds remain"
					  : ""));
	if (uneven)
		ARRAY_PUSH(sentences,
			   xstrdup("A change is between the rounds that both variants ran, so it "
				   "may differ from that between the means."));
}

void conclusions_add(const struct table *table, size_t name_columns, string_list *sentences)
{
	tell_lead(table, sentences);
	bool single = false;
	for (uint32_t place = 0, told = 0; place < table->variants->count; place++) {
		const struct outcome *outcome = &table->outcomes[table->ranking[place]];
		single |= outcome->wall_change.exists &&
			  outcome->wall_change.verdict == VERDICT_UNTESTED && !outcome->obstacle;
		if (outcome->reasons.count &&
		    fabs(outcome->wall_change.delta) >= LEAST_EXPLAINED_S && told++ < MOST_TOLD)
			ARRAY_PUSH(sentences,
				   explanation_of(table, table->ranking[place], name_columns));
	}
	for (uint32_t place = 0, told = 0; place < table->variants->count && told < MOST_TOLD;
	     place++) {
		char *standing = standing_of(table, table->ranking[place]);
		told += standing != NULL;
		if (standing)
			ARRAY_PUSH(sentences, standing);
	}
	tell_disturbed(table, sentences);
	if (single)
		ARRAY_PUSH(sentences,
			   xstrdup("Single runs cannot tell a change from noise. For a verdict, "
				   "compare folders of 5 runs each, or use `crossprof sweep`."));
}
