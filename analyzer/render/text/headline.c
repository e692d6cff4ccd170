#include "render/text/headline.h"

#include "base/text.h"
#include "findings/conclusions.h"

#include <math.h>
#include <stdio.h>

/** One line of the ranking, in parts that line up. */
enum part {
	PART_METRIC,
	PART_METRIC_CHANGE,
	PART_WALL,
	PART_WALL_CHANGE,
	PARTS,
};

static char *change_or_baseline(const struct table *table, uint32_t variant,
				const struct change *change)
{
	return variant == table->outcomes[variant].baseline && table->variants->count > 1
		       ? xstrdup("baseline")
		       : render_whole_change(change);
}

static char *part_text(const struct table *table, uint32_t variant, enum part part)
{
	const struct outcome *outcome = &table->outcomes[variant];
	if (part < PART_WALL && isnan(outcome->metric))
		return xstrdup("");
	if (part == PART_METRIC)
		return xformat("metric %.5g", outcome->metric);
	if (part == PART_METRIC_CHANGE)
		return change_or_baseline(table, variant, &outcome->metric_change);
	double seconds = isnan(outcome->wall_s) ? outcome->time_sum_s : outcome->wall_s;
	if (part == PART_WALL)
		return isnan(seconds) ? xstrdup("NA") : xformat("%.2f s", seconds);
	return variant == outcome->baseline && !isnan(outcome->metric)
		       ? xstrdup("")
		       : change_or_baseline(table, variant, &outcome->wall_change);
}

/** The render_shape() that every variant has, or NULL if they differ. */
static char *common_shape(const struct table *table, bool with_runs)
{
	AUTO_FREE char *first =
		table->variants->count > 1 ? render_shape(table, 0, with_runs) : NULL;
	for (uint32_t variant = 1; first && variant < table->variants->count; variant++) {
		AUTO_FREE char *other = render_shape(table, variant, with_runs);
		if (strcmp(first, other) != 0)
			return NULL;
	}
	return TAKE(first);
}

/** Start a line with a place, which may be 0 for none, and a name. Returns the columns used. */
static size_t add_name(const struct terminal *terminal, const struct table *table, uint32_t place,
		       const char *name)
{
	const variant_list *variants = table->variants;
	size_t used = 0, width = variant_columns(variants, false);
	if (variants->count > 1 &&
	    (table->outcomes[table->ranking[0]].place || table->has_problems)) {
		int digits = snprintf(NULL, 0, "%u", variants->count);
		buffer_format(terminal->out, place ? "%*u. " : "%*.0u  ", digits, place);
		used = (size_t)digits + 2;
	}
	ARRAY_EACH(failed, &variants->failed)
		width = larger(width,
			       smaller(printable_columns(failed->name), MAX_VARIANT_COLUMNS));
	width = smaller(width, terminal->options->columns / 3);
	terminal_style(terminal, BOLD);
	terminal_fitted(terminal, name, width);
	terminal_style(terminal, PLAIN);
	terminal_spaces(terminal, GAP);
	return used + width + GAP;
}

static void add_line(const struct terminal *terminal, const struct table *table, uint32_t variant,
		     const size_t widths[PARTS], bool with_shape)
{
	const variant_list *variants = table->variants;
	const struct outcome *outcome = &table->outcomes[variant];
	size_t used = add_name(terminal, table, outcome->place, variants->items[variant].name);
	AUTO_BUFFER struct buffer line = {0};
	for (int part = 0; part < PARTS; part++) {
		AUTO_FREE char *text = part_text(table, variant, part);
		if (widths[part])
			buffer_format(&line, part == PART_WALL ? "%*s  " : "%-*s  ",
				      (int)widths[part], text);
	}
	AUTO_FREE char *flag = render_flag(table, variant);
	if (flag)
		buffer_format(&line, "%s, ", flag);
	if (!isnan(outcome->wall_s))
		buffer_format(&line, "%.2f s idle%s", fmax(table_idle_s(table, variant), 0),
			      with_shape ? ", " : "");
	AUTO_FREE char *shape = render_shape(table, variant, true);
	buffer_add(&line, with_shape ? shape : "");
	terminal_wrapped(terminal, buffer_text(&line), used, used);
}

/** Name the problem whose variants begin at @position of the ranking, if one does. */
static void add_problem(const struct terminal *terminal, const struct table *table,
			uint32_t position)
{
	uint32_t base = table->outcomes[table->ranking[position]].baseline;
	const char *problem = table->variants->items[base].problem;
	if (!problem ||
	    (position && table->outcomes[table->ranking[position - 1]].baseline == base))
		return;
	AUTO_FREE char *line = xformat("For %s:", problem);
	terminal_wrapped(terminal, line, 0, GAP);
}

static void add_run_times(const struct terminal *terminal, const struct table *table)
{
	const variant_list *variants = table->variants;
	if (variants->runs.count == variants->count)
		return;
	terminal_end_line(terminal);
	terminal_wrapped(terminal, "Seconds in each run:", 0, 0);
	for (uint32_t place = 0; place < variants->count; place++) {
		uint32_t variant = table->ranking[place];
		if (variant_run(variants, variant)->imported)
			continue;
		size_t used = add_name(terminal, table, 0, variants->items[variant].name);
		AUTO_FREE char *times = render_run_times(table, variant);
		AUTO_FREE char *flag = render_flag(table, variant);
		AUTO_FREE char *line = xformat("%s%s%s", times, flag ? "  " : "", flag ? flag : "");
		terminal_wrapped(terminal, line, used, used);
	}
}

void terminal_add_headline(const struct terminal *terminal, const struct table *table)
{
	uint32_t count = table->variants->count;
	size_t widths[PARTS] = {0};
	for (uint32_t variant = 0; variant < count; variant++) {
		for (int part = 0; part < PARTS; part++) {
			AUTO_FREE char *text = part_text(table, variant, part);
			widths[part] = larger(widths[part], strlen(text));
		}
	}
	// Where only the numbers of runs differ, the list of their times shows that.
	AUTO_FREE char *shape = common_shape(table, true);
	if (!shape)
		shape = common_shape(table, false);
	for (uint32_t place = 0; place < count; place++) {
		if (table->has_problems)
			add_problem(terminal, table, place);
		add_line(terminal, table, table->ranking[place], widths, !shape);
	}
	ARRAY_EACH(failed, &table->variants->failed) {
		size_t used = add_name(terminal, table, 0, failed->name);
		AUTO_FREE char *line = xformat("FAILED: %s", failed->reason);
		terminal_wrapped(terminal, line, used, used);
	}

	AUTO(string_list_fini) string_list sentences = {0};
	if (shape)
		ARRAY_PUSH(&sentences, xformat("Each: %s.", shape));
	conclusions_add(table, terminal->options->columns / 4, &sentences);
	ARRAY_EACH(sentence, &sentences)
		terminal_wrapped(terminal, *sentence, 0, GAP);
	if (!terminal->options->brevity || terminal->options->brevity->has_run_times)
		add_run_times(terminal, table);
}
