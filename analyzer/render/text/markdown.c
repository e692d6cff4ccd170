// The two formats made of bars: `oneview`, and GitHub's Markdown.

#include "base/text.h"
#include "findings/conclusions.h"
#include "render/text/bars.h"
#include "render/tuning_words.h"

#include <math.h>

/** @special characters get a backslash. */
static void add_escaped(struct buffer *out, const char *text, const char *special)
{
	AUTO_FREE char *safe = printable(text);
	for (const char *c = safe; *c; c++) {
		// Within a word, Markdown takes an underscore as it is.
		bool inner = *c == '_' && c > safe && is_identifier_char(c[-1]) && c[-1] != '_' &&
			     is_identifier_char(c[1]) && c[1] != '_';
		if (strchr(special, *c) && !inner)
			buffer_add_char(out, '\\');
		buffer_add_char(out, *c);
	}
}

static void add_cell(struct buffer *out, const char *text, const char *special)
{
	buffer_add_char(out, ' ');
	add_escaped(out, text, special);
	buffer_add(out, " |");
}

static bool in_oneview(const struct view *view, uint32_t column)
{
	return view->columns[column].title && view->columns[column].unit != UNIT_CHANGE &&
	       strcmp(view->columns[column].key, VECTOR_KEY) != 0;
}

/** Readers of this layout expect bare numbers, so one that would need a mark is left out. */
static const char *oneview_value(const struct view *view, const struct view_row *row,
				 uint32_t variant, uint32_t column, char text[NUMBER_SIZE])
{
	return view_value(row, variant, column).bound > BOUND_EXACT
		       ? "NA"
		       : render_value(view, row, variant, column, false, text);
}

void render_oneview(const struct report *report, const struct render_options *options,
		    struct buffer *out)
{
	const struct view *view = report->views.items;
	buffer_add(out, "| Name | Module |");
	for (uint32_t column = 0; column < view->column_count; column++)
		if (in_oneview(view, column))
			add_cell(out, render_long_title(view, column), "|");
	buffer_add(out, "\n|---|\n|");
	for (uint32_t column = 0; column < view->column_count; column++)
		for (uint32_t i = 0; in_oneview(view, column) && i < view->variants; i++)
			add_cell(out, report->table.variants->items[i].name, "|");
	buffer_add(out, "\n|---|\n");
	ARRAY_EACH(row, &view->rows) {
		buffer_add_char(out, '|');
		add_cell(out, view_label(row), "|");
		add_cell(out, row->detail, "|");
		char text[NUMBER_SIZE];
		for (uint32_t column = 0; column < view->column_count; column++)
			for (uint32_t i = 0; in_oneview(view, column) && i < view->variants; i++)
				add_cell(out, oneview_value(view, row, i, column, text), "");
		buffer_add_char(out, '\n');
	}
}

#define MARKDOWN_SPECIAL "\\`*_[]<>|~&$"

static void add_title(struct buffer *out, struct buffer *rule, const char *title,
		      const variant_list *variants, uint32_t variant)
{
	bool several = variants->count > 1 || !*title;
	AUTO_FREE char *label = render_variant_label(&variants->items[variant]);
	AUTO_FREE char *full =
		xformat("%s%s%s", title, several && *title ? ": " : "", several ? label : "");
	add_cell(out, full, MARKDOWN_SPECIAL);
	buffer_add(rule, "---:|");
}

static void add_item(struct buffer *out, const char *text)
{
	buffer_add(out, "\n- ");
	add_escaped(out, text, MARKDOWN_SPECIAL);
}

static void add_variant(const struct table *table, uint32_t variant, struct buffer *out)
{
	const struct outcome *outcome = &table->outcomes[variant];
	AUTO_BUFFER struct buffer line = {0};
	buffer_format(&line, "Variant %s: ", table->variants->items[variant].name);
	AUTO_FREE char *metric_change = render_whole_change(&outcome->metric_change);
	if (!isnan(outcome->metric))
		buffer_format(&line, "metric %.5g, %s%s", outcome->metric, metric_change,
			      *metric_change ? ", " : "");
	AUTO_FREE char *change = render_whole_change(&outcome->wall_change);
	AUTO_FREE char *shape = render_shape(table, variant, SHAPE_ALL);
	AUTO_FREE char *flag = render_flag(table, variant);
	buffer_format(&line, "%.2f s, %s%s%s%s%s", outcome->wall_s, change, *change ? ", " : "",
		      shape, flag ? ", " : "", flag ? flag : "");
	AUTO_FREE char *times = render_run_times(table, variant);
	if (table->variants->items[variant].runs > 1)
		buffer_format(&line, "; each run: %s", times);
	add_item(out, line.bytes);
}

static bool has_cell(const struct table *table, const struct view *view, uint32_t column,
		     uint32_t variant)
{
	return view->columns[column].title && (view->columns[column].unit != UNIT_CHANGE ||
					       variant != table->outcomes[variant].baseline);
}

static void add_value(const struct table *table, const struct view *view,
		      const struct bar_axis *axis, const struct view_row *row, uint32_t column,
		      uint32_t variant, struct buffer *out)
{
	if (view->columns[column].unit == UNIT_SERIES) {
		buffer_add(out, " `[");
		bars_add(axis, view_value(row, variant, column).series, bars_peak(axis, view, row),
			 true, out);
		buffer_add(out, "]` |");
		return;
	}
	char text[NUMBER_SIZE];
	if (view->columns[column].unit != UNIT_CHANGE) {
		add_cell(out, render_value(view, row, variant, column, false, text),
			 MARKDOWN_SPECIAL);
		return;
	}
	const struct change *change = render_change_of(row, variant, column);
	AUTO_FREE char *whole = render_whole_change(change);
	add_cell(out, table->has_repeats ? whole : render_change(change, text), MARKDOWN_SPECIAL);
}

static void add_table(const struct table *table, const struct view *view, struct buffer *out)
{
	const size_t bars = 40;
	struct bar_axis axis = view->series_column ? bar_axis_of(view, bars) : (struct bar_axis){0};
	AUTO_BUFFER struct buffer rule = {0};
	buffer_format(out, "| %s |", view->title ? view->row_title : "Name");
	if (view->detail_title)
		buffer_format(out, " %s", view->detail_title);
	buffer_add(out, view->detail_key ? " |" : "");
	buffer_add(&rule, view->detail_key ? "\n|---|---|" : "\n|---|");
	for (uint32_t column = 0; column < view->column_count; column++)
		for (uint32_t i = 0; i < view->variants; i++)
			if (has_cell(table, view, column, i))
				add_title(out, &rule, render_long_title(view, column),
					  table->variants, i);
	buffer_format(out, "%s\n", rule.bytes);

	ARRAY_EACH(row, &view->rows) {
		buffer_add_char(out, '|');
		for (uint32_t level = 0; level < row->depth; level++)
			buffer_add(out, level ? "·" : " ·");
		AUTO_FREE char *name = xformat("%s%s", view_label(row), row->marked ? " *" : "");
		add_cell(out, name, MARKDOWN_SPECIAL);
		if (view->detail_key)
			add_cell(out, row->detail ? row->detail : "", MARKDOWN_SPECIAL);
		for (uint32_t column = 0; column < view->column_count; column++)
			for (uint32_t i = 0; i < view->variants; i++)
				if (has_cell(table, view, column, i))
					add_value(table, view, &axis, row, column, i, out);
		buffer_add_char(out, '\n');
	}
}

/** The ranking stands as a list below the function table, with that table's @notes. */
static void add_ranking(const struct table *table, const char *notes, struct buffer *out)
{
	size_t start = out->length;
	for (uint32_t place = 0; place < table->variants->count; place++)
		if (!isnan(table->outcomes[table->ranking[place]].wall_s))
			add_variant(table, table->ranking[place], out);
	ARRAY_EACH(failed, &table->variants->failed) {
		AUTO_FREE char *line =
			xformat("Variant %s: FAILED: %s", failed->name, failed->reason);
		add_item(out, line);
	}
	AUTO(string_list_fini) string_list sentences = {0};
	if (table->has_repeats)
		conclusions_add(table, SENTENCE_NAME_COLUMNS, false, &sentences);
	ARRAY_EACH(sentence, &sentences)
		add_item(out, *sentence);
	if (*notes)
		add_item(out, notes);
	if (out->length > start)
		buffer_add_char(out, '\n');
}

static void add_view(const struct table *table, const struct view *view, struct buffer *out)
{
	AUTO_FREE char *notes = render_view_notes(view, table->variants);
	if (!view->title) {
		add_table(table, view, out);
		add_ranking(table, notes, out);
		return;
	}
	buffer_format(out, "%s### %s\n\n", out->length ? "\n" : "", view->title);
	if (view->rows.count) {
		add_table(table, view, out);
		buffer_add_char(out, '\n');
	}
	add_escaped(out, notes, MARKDOWN_SPECIAL);
	buffer_add_char(out, '\n');
}

static void add_tuning(const struct table *table, struct buffer *out)
{
	struct tuning tuning = tuning_of(table);
	if (!tuning.stored)
		return;
	AUTO(tuning_words_fini) struct tuning_words words;
	tuning_words_init(&words, table, &tuning);
	buffer_add(out, "\n### Tuning\n");
	add_item(out, words.answer);
	ARRAY_EACH(setting, &words.settings) {
		AUTO_FREE char *line = xformat("%s: %s", setting->label, setting->text);
		add_item(out, line);
	}
	ARRAY_EACH(sentence, &words.in_vain)
		add_item(out, *sentence);
	ARRAY_EACH(sentence, &words.notes)
		add_item(out, *sentence);
	buffer_add_char(out, '\n');
}

void render_markdown(const struct report *report, const struct render_options *options,
		     struct buffer *out)
{
	EACH_VIEW(view, report)
		add_view(&report->table, view, out);
	if (report->shows_functions)
		add_tuning(&report->table, out);
	if (!report->shows_functions || !report->findings.count)
		return;
	buffer_add(out, "\n### Findings\n");
	ARRAY_EACH(finding, &report->findings)
		add_item(out, finding->text);
	buffer_add_char(out, '\n');
}
