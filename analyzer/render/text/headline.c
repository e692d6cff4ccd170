#include "render/text/headline.h"

#include "base/text.h"
#include "findings/conclusions.h"

#include <math.h>
#include <stdio.h>

#define LEAST_NAME_COLUMNS 12

/** One line of the ranking, in parts that line up. */
enum part {
	PART_METRIC,
	PART_METRIC_CHANGE,
	PART_WALL,
	PART_WALL_CHANGE,
	PART_FLAG,
	PART_SHAPE, // what sets this variant's runs apart from the others'
	PART_IDLE,
	PARTS,
};

struct ranking {
	const struct terminal *terminal;
	const struct table *table;
	unsigned common_facts; // the shape_facts that all variants share
	size_t widths[PARTS];  // 0 for a part that is left out
	bool hides_intervals;
	size_t place_width;
	size_t name_width;
	string_list names; // by variant
};

static void ranking_fini(struct ranking *ranking)
{
	string_list_fini(&ranking->names);
}

static char *change_text(const struct ranking *ranking, uint32_t variant,
			 const struct change *change, bool is_ranked_by)
{
	const struct table *table = ranking->table;
	bool is_brief = ranking->terminal->options->brevity;
	// How fast a build is does not matter once it is wrong.
	if (is_brief && variant_is_faulty(&table->variants->items[variant]))
		return is_ranked_by ? render_flag(table, variant) : xstrdup("");
	if (variant == table->outcomes[variant].baseline)
		return xstrdup(is_ranked_by && table->variants->count > 1 ? "baseline" : "");
	struct change shown = *change;
	if (ranking->hides_intervals ||
	    (is_brief && (!is_ranked_by || render_interval_is_open(change))))
		shown.joint_low_pct = NAN;
	return render_whole_change(&shown);
}

/** The facts of @variant's shape that are worth telling, of those in @wanted. */
static char *shape_text(const struct ranking *ranking, uint32_t variant, unsigned wanted)
{
	const struct profile_summary *summary = table_summary(ranking->table, variant);
	bool is_brief = ranking->terminal->options->brevity;
	// A warning tells of engines that differ.
	if (is_brief)
		wanted &= ~(SHAPE_ENGINE | (summary->hosts == 1 ? SHAPE_HOSTS : 0));
	if (summary->width == summary->workers &&
	    (is_brief || !(ranking->common_facts & SHAPE_WIDTH)))
		wanted &= ~SHAPE_WIDTH;
	return render_shape(ranking->table, variant, wanted);
}

static char *part_text(const struct ranking *ranking, uint32_t variant, enum part part)
{
	const struct table *table = ranking->table;
	const struct outcome *outcome = &table->outcomes[variant];
	bool has_metric = !isnan(outcome->metric);
	double seconds = isnan(outcome->wall_s) ? outcome->time_sum_s : outcome->wall_s;
	char *text = NULL;
	if (part == PART_METRIC && has_metric)
		text = xformat("metric %.5g", outcome->metric);
	else if (part == PART_METRIC_CHANGE && has_metric)
		text = change_text(ranking, variant, &outcome->metric_change, true);
	else if (part == PART_WALL)
		text = isnan(seconds) ? xstrdup("NA") : xformat("%.2f s", seconds);
	else if (part == PART_WALL_CHANGE)
		text = change_text(ranking, variant, &outcome->wall_change, !has_metric);
	else if (part == PART_FLAG && !(ranking->terminal->options->brevity &&
					variant_is_faulty(&table->variants->items[variant])))
		text = render_flag(table, variant);
	else if (part == PART_SHAPE)
		text = shape_text(ranking, variant,
				  table->variants->count > 1
					  ? SHAPE_ALL & ~ranking->common_facts & ~SHAPE_RUNS
					  : SHAPE_ALL);
	else if (part == PART_IDLE && !isnan(outcome->wall_s))
		text = xformat("%.2f s idle", fmax(table_idle_s(table, variant), 0));
	return text ? text : xstrdup("");
}

static unsigned find_common_facts(const struct table *table)
{
	unsigned common = SHAPE_ALL;
	for (unsigned fact = 1; fact < SHAPE_ALL; fact <<= 1) {
		AUTO_FREE char *first = render_shape(table, 0, fact);
		for (uint32_t variant = 1; variant < table->variants->count; variant++) {
			AUTO_FREE char *other = render_shape(table, variant, fact);
			common &= strcmp(first, other) == 0 ? SHAPE_ALL : ~fact;
		}
	}
	return common;
}

static size_t room_for_names(const struct ranking *ranking)
{
	size_t used = ranking->place_width, screen = ranking->terminal->options->columns;
	for (int part = 0; part < PARTS; part++)
		used += ranking->widths[part] ? GAP + ranking->widths[part] : 0;
	return larger(screen, used) - used;
}

static void measure_part(struct ranking *ranking, enum part part)
{
	ranking->widths[part] = 0;
	for (uint32_t variant = 0; variant < ranking->table->variants->count; variant++) {
		AUTO_FREE char *text = part_text(ranking, variant, part);
		ranking->widths[part] = larger(ranking->widths[part], printable_columns(text));
	}
}

/** Leave out the lesser parts, and shorten the names, until each variant has one line. */
static void lay_out(struct ranking *ranking)
{
	const struct table *table = ranking->table;
	const variant_list *variants = table->variants;
	ranking->common_facts = find_common_facts(table);
	if (variants->count > 1 &&
	    (table->outcomes[table->ranking[0]].place || table->has_problems))
		ranking->place_width = (size_t)snprintf(NULL, 0, "%u. ", variants->count);
	size_t name = 1;
	bool all_have_metrics = true;
	for (uint32_t variant = 0; variant < variants->count; variant++) {
		name = larger(name, printable_columns(variants->items[variant].name));
		all_have_metrics &= !isnan(table->outcomes[variant].metric);
	}
	for (int part = 0; part < PARTS; part++)
		measure_part(ranking, part);
	ARRAY_EACH(failed, &variants->failed)
		name = larger(name, printable_columns(failed->name));
	name = smaller(name, ranking->terminal->options->columns / 2);

	if (room_for_names(ranking) < name && variants->count > 1)
		ranking->widths[PART_IDLE] = 0;
	if (room_for_names(ranking) < name && all_have_metrics)
		ranking->widths[PART_WALL_CHANGE] = 0;
	if (room_for_names(ranking) < smaller(name, MAX_VARIANT_COLUMNS) && all_have_metrics)
		ranking->widths[PART_WALL] = 0;
	if (room_for_names(ranking) < smaller(name, MAX_VARIANT_COLUMNS)) {
		ranking->hides_intervals = true;
		measure_part(ranking, PART_METRIC_CHANGE);
		if (ranking->widths[PART_WALL_CHANGE])
			measure_part(ranking, PART_WALL_CHANGE);
	}
	ranking->name_width = smaller(name, larger(room_for_names(ranking), LEAST_NAME_COLUMNS));
	ranking->names = render_short_names(variants, ranking->name_width);
}

/** Start a line with a place, which may be 0 for none, and a name. Returns the columns used. */
static size_t add_name(const struct ranking *ranking, uint32_t place, const char *name)
{
	const struct terminal *terminal = ranking->terminal;
	if (ranking->place_width)
		buffer_format(terminal->out, place ? "%*u. " : "%*.0u  ",
			      (int)ranking->place_width - 2, place);
	terminal_style(terminal, BOLD);
	terminal_fitted(terminal, name, ranking->name_width);
	terminal_style(terminal, PLAIN);
	terminal_spaces(terminal, GAP);
	return ranking->place_width + ranking->name_width + GAP;
}

static void add_line(const struct ranking *ranking, uint32_t variant)
{
	size_t used = add_name(ranking, ranking->table->outcomes[variant].place,
			       ranking->names.items[variant]);
	AUTO_BUFFER struct buffer line = {0};
	for (int part = 0; part < PARTS; part++) {
		AUTO_FREE char *text = part_text(ranking, variant, part);
		if (ranking->widths[part])
			buffer_format(&line, part == PART_WALL ? "%*s  " : "%-*s  ",
				      (int)ranking->widths[part], text);
	}
	terminal_wrapped(ranking->terminal, buffer_text(&line), used, used);
}

/** A warning has the whole reason. */
static void add_failed(const struct ranking *ranking, const struct failed_variant *failed)
{
	size_t used = add_name(ranking, 0, failed->name);
	AUTO_FREE char *line = xformat("FAILED: %s", failed->reason);
	terminal_fitted(ranking->terminal, line,
			larger(ranking->terminal->options->columns, used + strlen("FAILED")) -
				used);
	terminal_end_line(ranking->terminal);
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

static void add_run_times(const struct ranking *ranking)
{
	const struct terminal *terminal = ranking->terminal;
	const struct table *table = ranking->table;
	const variant_list *variants = table->variants;
	if (variants->runs.count == variants->count)
		return;
	terminal_end_line(terminal);
	terminal_wrapped(terminal, "Seconds in each run:", 0, 0);
	for (uint32_t place = 0; place < variants->count; place++) {
		uint32_t variant = table->ranking[place];
		if (variant_run(variants, variant)->imported)
			continue;
		size_t used = add_name(ranking, 0, ranking->names.items[variant]);
		AUTO_FREE char *times = render_run_times(table, variant);
		AUTO_FREE char *flag = render_flag(table, variant);
		AUTO_FREE char *line = xformat("%s%s%s", times, flag ? "  " : "", flag ? flag : "");
		terminal_wrapped(terminal, line, used, used);
	}
}

void terminal_add_headline(const struct terminal *terminal, const struct table *table)
{
	AUTO(ranking_fini) struct ranking ranking = {.terminal = terminal, .table = table};
	lay_out(&ranking);
	for (uint32_t place = 0; place < table->variants->count; place++) {
		if (table->has_problems)
			add_problem(terminal, table, place);
		add_line(&ranking, table->ranking[place]);
	}
	ARRAY_EACH(failed, &table->variants->failed)
		add_failed(&ranking, failed);

	bool is_brief = terminal->options->brevity;
	AUTO(string_list_fini) string_list sentences = {0};
	AUTO_FREE char *shape = shape_text(&ranking, 0, ranking.common_facts);
	if (*shape && table->variants->count > 1)
		ARRAY_PUSH(&sentences, xformat("Each: %s.", shape));
	conclusions_add(table, terminal->options->columns / 2, is_brief, &sentences);
	ARRAY_EACH(sentence, &sentences)
		terminal_wrapped(terminal, *sentence, 0, GAP);
	if (!is_brief)
		add_run_times(&ranking);
}
