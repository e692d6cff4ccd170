#include "render/render.h"

#include "base/text.h"
#include "names/shorten.h"
#include "names/tell_apart.h"

#include <math.h>
#include <stdio.h>

#define BOUND_SIZE 12

static int decimals_of(double pct)
{
	return fabs(pct) < 99.95;
}

const char *render_change(const struct change *change, char text[NUMBER_SIZE])
{
	if (!change->exists || (isnan(change->pct) && change->delta == 0))
		text[0] = '\0';
	else if (isnan(change->pct))
		snprintf(text, NUMBER_SIZE, "new");
	else if (fabs(change->pct) < 0.05)
		snprintf(text, NUMBER_SIZE, "0.0%%");
	else
		snprintf(text, NUMBER_SIZE, "%+.*f%%", decimals_of(change->pct), change->pct);
	return text;
}

static void format_bound(double pct, char text[BOUND_SIZE])
{
	snprintf(text, BOUND_SIZE, fabs(pct) < 1e5 ? "%+.*f" : "%+.*e", decimals_of(pct), pct);
}

bool render_interval_is_open(const struct change *change)
{
	return change->joint_low_pct <= 0 && change->joint_high_pct > 999;
}

const char *render_interval(const struct change *change, char text[NUMBER_SIZE])
{
	text[0] = '\0';
	if (!change->exists || isnan(change->joint_low_pct))
		return text;
	char low[BOUND_SIZE], high[BOUND_SIZE];
	format_bound(change->joint_low_pct, low);
	format_bound(change->joint_high_pct, high);
	snprintf(text, NUMBER_SIZE, "[%s, %s]", low,
		 render_interval_is_open(change) ? ">+999" : high);
	return text;
}

const char *render_verdict(const struct change *change)
{
	return change->same && !change_is_clear(change) ? "same" : verdict_names[change->verdict];
}

char *render_variant_label(const struct variant *variant)
{
	return xformat("%s%s", variant->name,
		       variant->wrong_answer        ? " (WRONG)"
		       : variant->failed_runs.count ? " (FAILED)"
						    : "");
}

char *render_flag(const struct table *table, uint32_t index)
{
	const struct variant *variant = &table->variants->items[index];
	uint32_t failures = variant->failed_runs.count;
	if (variant->wrong_answer)
		return xstrdup("WRONG ANSWER");
	if (failures)
		return xformat("FAILED in %u run%s", failures, plural(failures));
	return table->outcomes[index].is_erratic ? xstrdup("erratic") : NULL;
}

string_list render_short_names(const variant_list *variants, size_t columns)
{
	string_list names = {0};
	ARRAY_EACH(variant, variants) {
		AUTO_FREE char *safe = printable(variant->name);
		ARRAY_PUSH(&names, shorten_middle(safe, columns));
	}
	AUTO_INTERNER struct interner seen = {0};
	ARRAY_EACH(name, &names)
		intern(&seen, *name);
	if (seen.strings.count == names.count)
		return names;
	AUTO_FREE struct name_to_fit *fits = xcalloc(names.count, sizeof *fits);
	for (uint32_t i = 0; i < names.count; i++) {
		free(names.items[i]);
		fits[i] = (struct name_to_fit){.whole = names.items[i] =
						       printable(variants->items[i].name),
					       .columns = columns};
	}
	tell_names_apart(fits, names.count);
	for (uint32_t i = 0; i < names.count; i++) {
		free(names.items[i]);
		names.items[i] = fits[i].fitted;
	}
	return names;
}

char *render_whole_change(const struct change *change)
{
	char pct[NUMBER_SIZE], interval[NUMBER_SIZE];
	if (!*render_change(change, pct))
		return xstrdup("");
	// A metric of 0 is no base for a percentage.
	if (isnan(change->pct))
		snprintf(pct, sizeof pct, "%+.5g", change->delta);
	render_interval(change, interval);
	return xformat("%s%s%s %s", pct, *interval ? " " : "", interval, render_verdict(change));
}

char *render_shape(const struct table *table, uint32_t variant, unsigned facts)
{
	const struct run *run = variant_run(table->variants, variant);
	const struct profile_summary *summary = &run->profile.summary;
	struct buffer text = {0};
	if (run->imported) {
		if (facts & SHAPE_EXTENT)
			buffer_format(&text, "%s, from %s",
				      isnan(table->outcomes[variant].time_sum_s)
					      ? "no times"
					      : "time in functions",
				      run->path);
		return buffer_take(&text);
	}
	uint32_t runs = table->variants->items[variant].runs;
	const struct {
		unsigned fact;
		const char *noun;
		unsigned long long count;
	} counts[] = {{runs > 1 ? SHAPE_RUNS : 0, "run", runs},
		      {SHAPE_RANKS, "rank", summary->ranks},
		      {SHAPE_THREADS, "thread", summary->workers},
		      {SHAPE_HOSTS, "host", summary->hosts}};
	for (size_t i = 0; i < COUNT_OF(counts); i++)
		if (facts & counts[i].fact)
			buffer_format(&text, ", %llu %s%s", counts[i].count, counts[i].noun,
				      plural(counts[i].count));
	if (facts & SHAPE_WIDTH)
		buffer_format(&text, ", width %llu", (unsigned long long)summary->width);
	if (facts & SHAPE_ENGINE)
		buffer_format(&text, ", %s engine", summary->engine);
	if (facts & SHAPE_EXTENT)
		buffer_format(&text, "%s%s%s", *summary->selection ? ", only " : "",
			      summary->selection, summary->complete ? "" : ", incomplete");
	AUTO_FREE char *list = buffer_take(&text);
	return xstrdup(*list ? list + strlen(", ") : "");
}

static void shorten_count(double count, char text[NUMBER_SIZE])
{
	const char *prefix = "kMGTPE";
	for (count /= 1000; count >= 999.5 && prefix[1]; prefix++)
		count /= 1000;
	snprintf(text, NUMBER_SIZE, "%.*f%c", (count < 9.995) + (count < 99.95), count, *prefix);
}

const char *render_bound_mark(enum bound bound)
{
	return bound == BOUND_UPPER         ? "<"
	       : bound == BOUND_LOWER       ? ">"
	       : bound == BOUND_APPROXIMATE ? "~"
					    : "";
}

const char *render_value(const struct view *view, const struct view_row *row, uint32_t variant,
			 uint32_t column, bool brief, char text[NUMBER_SIZE])
{
	struct view_value value = view_value(row, variant, column);
	enum view_unit unit = view_unit(view, row, column);
	if (unit == UNIT_TEXT ? !value.text : isnan(value.number))
		return "NA";
	if (unit == UNIT_TEXT)
		return value.text;
	if (unit == UNIT_SHARE)
		snprintf(text, NUMBER_SIZE, "%.1f%%", 100 * value.number);
	else if (unit == UNIT_EVENTS && brief && value.number >= 1e5)
		shorten_count(value.number, text);
	else
		snprintf(text, NUMBER_SIZE, "%s%.*f", render_bound_mark(value.bound),
			 unit == UNIT_COUNT || unit == UNIT_EVENTS ? 0 : 2, value.number);
	return text;
}

const struct change *render_change_of(const struct view_row *row, uint32_t variant, uint32_t column)
{
	static const struct change none;
	const struct change *change = view_value(row, variant, column).change;
	return change ? change : &none;
}

char *render_view_notes(const struct view *view, const variant_list *variants)
{
	struct buffer text = {0};
	if (view->hidden) {
		buffer_format(&text, "%u row%s hidden", view->hidden, plural(view->hidden));
		for (uint32_t variant = 0; view->hidden_pct && variant < view->variants;
		     variant++) {
			buffer_format(&text, "%s %.2f%%", variant ? "," : ", with coverage",
				      view->hidden_pct[variant]);
			if (view->variants > 1)
				buffer_format(&text, " in %s", variants->items[variant].name);
		}
		buffer_format(&text, "%c --all shows every row.", view->hidden_pct ? '.' : ';');
	}
	ARRAY_EACH(note, &view->notes) {
		buffer_separate(&text, " ");
		buffer_add(&text, *note);
	}
	return buffer_take(&text);
}

char *render_run_times(const struct table *table, uint32_t variant)
{
	struct buffer text = {0};
	int decimals = table->outcomes[table->baseline].wall_s < 0.1 ? 3 : 2;
	EACH_RUN(run, table->variants, variant) {
		buffer_separate(&text, " ");
		buffer_format(&text, "%.*f%s", decimals, table->walls_s[run],
			      table_run_is_disturbed(table, run) ? "*" : "");
	}
	return buffer_take(&text);
}
