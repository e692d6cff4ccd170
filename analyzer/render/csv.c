#include "base/text.h"
#include "render/render.h"

#include <math.h>

/** Quoted as RFC 4180 has it. A leading apostrophe keeps a spreadsheet from running a name. */
static void add_text(struct buffer *out, const char *text)
{
	AUTO_FREE char *safe = printable(text ? text : "");
	bool quoted = strpbrk(safe, ",\";");
	buffer_add(out, quoted ? "\"" : "");
	if (*safe && strchr("=+-@", safe[strspn(safe, " ")]))
		buffer_add_char(out, '\'');
	for (const char *c = safe; *c; c++) {
		if (*c == '"')
			buffer_add_char(out, '"');
		buffer_add_char(out, *c);
	}
	buffer_add(out, quoted ? "\"," : ",");
}

/** The fewest digits that read back as @value. */
static void add_number(struct buffer *out, double value)
{
	size_t start = out->length;
	for (int digits = 15; digits <= 17 && !isnan(value); digits++) {
		buffer_truncate(out, start);
		buffer_format(out, "%.*g", digits, value);
		if (strtod(out->bytes + start, NULL) == value)
			break;
	}
	buffer_add(out, isnan(value) ? "NA," : ",");
}

static void end_line(struct buffer *out)
{
	out->bytes[out->length - 1] = '\n';
}

static void add_change(struct buffer *out, const struct change *change)
{
	const double numbers[] = {change->delta, change->pct, change->low_pct, change->high_pct};
	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		add_number(out, change->exists ? numbers[i] : NAN);
	add_text(out, change->exists ? verdict_names[change->verdict] : "NA");
}

/** The columns that every report has come first, so that scripts can count on their places. */
static void list_columns(const struct view *view, index_list *columns)
{
	for (int last = false; last <= true; last++) {
		for (uint32_t column = 0; column < view->column_count - view->unused_columns;
		     column++) {
			enum view_unit unit = view->columns[column].unit;
			bool varies = view->fixed_columns && column >= view->fixed_columns &&
				      unit != UNIT_CHANGE;
			if (unit != UNIT_SYMBOLS && unit != UNIT_REMARKS && unit != UNIT_GROUP &&
			    unit != UNIT_PARTS && unit != UNIT_SIZES && varies == last)
				ARRAY_PUSH(columns, column);
		}
	}
}

/** Views of the same columns share one table, which has the shape of the last. */
struct sheet {
	const struct view *shape;
	index_list columns;
	bool names_views;
	bool has_places;
	bool flags_answers;
	bool flags_failures;
	const struct outcome *outcomes; // if the source of GFLOP/s has a column; else NULL
	struct buffer *out;
};

static void add_header(const struct sheet *sheet)
{
	struct buffer *out = sheet->out;
	buffer_add(out, sheet->names_views ? "view,name," : "name,");
	if (sheet->shape->detail_key)
		add_text(out, sheet->shape->detail_key);
	buffer_add(out, sheet->has_places ? "file,line," : "");
	buffer_add(out, sheet->shape->is_tree ? "depth,variant," : "variant,");
	ARRAY_EACH(column, &sheet->columns) {
		if (sheet->shape->columns[*column].unit == UNIT_CHANGE)
			buffer_add(out, "delta_s,pct,low_pct,high_pct,verdict,");
		else if (sheet->shape->columns[*column].unit == UNIT_SERIES)
			buffer_add(out, "start_s,time_s,");
		else
			add_text(out, sheet->shape->columns[*column].key);
	}
	buffer_add(out, sheet->flags_answers ? "wrong_answer," : "");
	buffer_add(out, sheet->outcomes ? "gflops_source,gflops_bound," : "");
	buffer_add(out, sheet->flags_failures ? "failed_runs," : "");
	end_line(out);
}

static void add_line(const struct sheet *sheet, const struct view *view, const struct view_row *row,
		     uint32_t variant, const struct variant *own, uint32_t step)
{
	struct buffer *out = sheet->out;
	if (sheet->names_views)
		add_text(out, view->key);
	add_text(out, view->of_facts ? row->key : row->name);
	if (sheet->shape->detail_key)
		add_text(out, row->detail ? row->detail : "NA");
	if (sheet->has_places) {
		add_text(out, row->file ? row->file : "NA");
		add_number(out, row->line ? (double)row->line : NAN);
	}
	if (view->is_tree)
		add_number(out, row->depth);
	add_text(out, own->name);
	ARRAY_EACH(column, &sheet->columns) {
		struct view_value value = view_value(row, variant, *column);
		enum view_unit unit = view_unit(view, row, *column);
		if (unit == UNIT_SERIES) {
			add_number(out, value.series
						? round(step * value.series->step_s * 1e3) / 1e3
						: NAN);
			add_number(out, value.series ? value.series->values_s[step] : NAN);
		} else if (unit == UNIT_CHANGE) {
			add_change(out, render_change_of(row, variant, *column));
		} else if (unit == UNIT_TEXT) {
			add_text(out, value.text ? value.text : "NA");
		} else {
			add_number(out, value.number);
		}
	}
	if (sheet->flags_answers)
		add_text(out, own->wrong_answer ? own->wrong_answer : "NA");
	if (sheet->outcomes)
		add_text(out, sheet->outcomes[variant].gflops_source
				      ? gflops_source_names[sheet->outcomes[variant].gflops_source]
				      : "NA");
	if (sheet->outcomes) {
		enum bound bound = view_value(row, variant, COLUMN_GFLOPS).bound;
		add_text(out, bound ? bound_names[bound] : "NA");
	}
	if (sheet->flags_failures)
		add_number(out, own->failed_runs.count);
	end_line(out);
}

/** A series takes a line for each of its steps. */
static void add_lines(const struct sheet *sheet, const struct view *view,
		      const struct view_row *row, uint32_t variant, const struct variant *own)
{
	const struct time_series *series =
		view->series_column ? view_value(row, variant, view->series_column).series : NULL;
	uint32_t step = series ? (uint32_t)lround(series->from_s / series->step_s) : 0;
	do
		add_line(sheet, view, row, variant, own, step);
	while (series && ++step < series->count);
}

void render_csv(const struct report *report, const struct render_options *options,
		struct buffer *out)
{
	struct sheet sheet = {.shape = &report->views.items[report->views.count - 1],
			      .names_views = report->views.count > 2,
			      .has_places = report->shows_functions,
			      .out = out};
	ARRAY_EACH(variant, report->table.variants) {
		sheet.flags_answers |= variant->wrong_answer != NULL;
		sheet.flags_failures |= variant->failed_runs.count > 0;
	}
	if (report->shows_functions && table_has_counts(&report->table))
		sheet.outcomes = report->table.outcomes;
	list_columns(sheet.shape, &sheet.columns);
	add_header(&sheet);
	EACH_VIEW(view, report)
		ARRAY_EACH(row, &view->rows)
			for (uint32_t variant = 0; !row->for_people && variant < view->variants;
			     variant++)
				add_lines(&sheet, view, row, variant,
					  &report->table.variants->items[variant]);
	free(sheet.columns.items);
}
