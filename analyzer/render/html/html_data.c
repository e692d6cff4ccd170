// The parts of the page's data that are the same whatever the baseline.

#include "render/html/html_data.h"

#include "base/text.h"
#include "measures/limit.h"
#include "names/shorten.h"

#include <math.h>

#define TEXT_COLUMNS 4000
#define MAX_SYMBOLS 12

/** Whole, for a table, and for a narrow frame. A name that fits all has one form. */
static const size_t form_columns[] = {2000, 56, 24};

static const char *const unit_names[] = {
	[UNIT_SECONDS] = "seconds", [UNIT_PERCENT] = "percent", [UNIT_RATIO] = "ratio",
	[UNIT_SHARE] = "share",     [UNIT_COUNT] = "count",     [UNIT_EVENTS] = "count",
	[UNIT_TEXT] = "text",       [UNIT_REMARKS] = "count",   [UNIT_PARTS] = "count",
	[UNIT_SIZES] = "count",
};

json_t *html_name(struct html_names *names, const char *name)
{
	if (!name)
		return json_null();
	uint32_t number = interner_number(&names->seen, name);
	if (number == json_array_size(names->list)) {
		AUTO_FREE char *safe = printable(name);
		json_t *forms = json_array();
		for (size_t i = 0; i < COUNT_OF(form_columns); i++) {
			AUTO_FREE char *form =
				(i ? shorten_name : shorten_middle)(safe, form_columns[i]);
			if (!i || text_columns(safe) > form_columns[COUNT_OF(form_columns) - 1])
				json_array_append_new(forms, json_string(form));
		}
		json_array_append_new(names->list, forms);
	}
	return json_integer(number);
}

json_t *html_text(const char *text)
{
	AUTO_FREE char *safe = text ? printable(text) : NULL;
	AUTO_FREE char *bounded = safe ? shorten_middle(safe, TEXT_COLUMNS) : NULL;
	return bounded ? json_string(bounded) : json_null();
}

json_t *html_number(double value)
{
	if (!isfinite(value))
		return json_null();
	// Reals are written with few digits, and counts must keep all theirs.
	bool whole = (value == floor(value) || fabs(value) >= 1e7) && fabs(value) < 0x1p53;
	return whole ? json_integer(llround(value)) : json_real(value);
}

json_t *html_texts(const string_list *texts)
{
	json_t *array = json_array();
	ARRAY_EACH(text, texts)
		json_array_append_new(array, html_text(*text));
	return array;
}

/** [number, seconds, whether it was disturbed, metric] for each recorded run. */
static json_t *runs_json(const struct table *table, uint32_t variant)
{
	json_t *array = json_array();
	EACH_RUN(run, table->variants, variant)
		if (!isnan(table->walls_s[run]))
			json_array_append_new(
				array, json_pack("[i, o, b, o]",
						 (int)table->variants->runs.items[run].number,
						 html_number(table->walls_s[run]),
						 table_run_is_disturbed(table, run),
						 html_number(table->metrics[run])));
	return array;
}

json_t *html_failed_variants(const variant_list *variants)
{
	json_t *array = json_array();
	ARRAY_EACH(failed, &variants->failed)
		json_array_append_new(array,
				      json_pack("{s:o, s:o}", "name", html_text(failed->name),
						"reason", html_text(failed->reason)));
	return array;
}

json_t *html_variants(const struct table *table, const struct view *functions)
{
	const size_t label_columns = 36;
	AUTO(string_list_fini)
	string_list labels = render_short_names(table->variants, label_columns);
	json_t *array = json_array();
	for (uint32_t index = 0; index < table->variants->count; index++) {
		const struct variant *variant = &table->variants->items[index];
		const struct outcome *outcome = &table->outcomes[index];
		const struct profile_module *binary =
			profile_binary(&variant_run(table->variants, index)->profile);
		AUTO_FREE char *shape = render_shape(table, index, SHAPE_ALL & ~SHAPE_RUNS);
		json_array_append_new(
			array,
			json_pack("{s:o, s:o, s:o, s:o, s:o, s:i, s:o, s:o, s:o, s:o, s:o}", "name",
				  html_text(variant->name), "shape", html_text(shape), "build",
				  html_text(binary ? binary->build_id : NULL), "wrong_answer",
				  html_text(variant->wrong_answer), "runs", runs_json(table, index),
				  "place", (int)outcome->place, "wall_s",
				  html_number(outcome->wall_s), "time_sum_s",
				  html_number(outcome->time_sum_s), "metric",
				  html_number(outcome->metric), "hidden_pct",
				  html_number(functions->hidden_pct[index]), "date",
				  html_text(table_summary(table, index)->date)));
		json_t *roofs = roofs_of(table, index) ? json_object() : json_null();
		for (size_t kind = 0; roofs_of(table, index) && kind < ROOF_KINDS; kind++)
			json_object_set_new(roofs, roof_keys[kind],
					    html_number(roof_of_kind(table, index, kind)));
		json_object_set_new(json_array_get(array, index), "roofs", roofs);
		AUTO_FREE char *flag = render_flag(table, index);
		json_object_set_new(json_array_get(array, index), "flag", html_text(flag));
		json_object_set_new(json_array_get(array, index), "faulty",
				    json_boolean(variant_is_faulty(variant)));
		json_object_set_new(json_array_get(array, index), "problem",
				    html_text(table->has_problems ? variant->problem : NULL));
		json_object_set_new(json_array_get(array, index), "label",
				    html_text(labels.items[index]));
	}
	return array;
}

/** The page has the changes for each baseline elsewhere. */
static bool is_number_shown(const struct view *view, uint32_t column)
{
	return view->columns[column].title && view->columns[column].unit != UNIT_CHANGE;
}

json_t *html_columns(const struct view *functions)
{
	json_t *array = json_array();
	for (uint32_t index = 0; index < functions->column_count; index++) {
		const struct view_column *column = &functions->columns[index];
		if (is_number_shown(functions, index))
			json_array_append_new(
				array,
				json_pack("{s:s, s:o, s:s}", "key",
					  index < functions->fixed_columns ||
							  column->unit == UNIT_PERCENT
						  ? column->key
						  : "counter",
					  "title", html_text(render_long_title(functions, index)),
					  "unit", unit_names[column->unit]));
	}
	return array;
}

static json_t *function_cell_json(struct html_names *names, const struct view *functions,
				  const struct view_row *row, uint32_t variant)
{
	if (!row->cells[variant])
		return json_null();
	json_t *values = json_array(), *listed = json_array();
	for (uint32_t column = 0; column < functions->column_count; column++)
		if (is_number_shown(functions, column))
			json_array_append_new(values,
					      html_number(row->cells[variant][column].number));
	const symbol_list *symbols = &row->function->cells[variant].symbols;
	for (uint32_t i = 0; i < symbols->count && i < MAX_SYMBOLS; i++)
		json_array_append_new(listed,
				      json_pack("[o, o]", html_name(names, symbols->items[i].name),
						html_number(symbols->items[i].coverage_pct)));
	const char *mark = render_bound_mark(row->cells[variant][COLUMN_GFLOPS].bound);
	return json_pack("[o, o, i, s*]", values, listed,
			 (int)(symbols->count - json_array_size(listed)), *mark ? mark : NULL);
}

json_t *html_functions(struct html_names *names, const struct view *functions)
{
	json_t *array = json_array();
	ARRAY_EACH(row, &functions->rows) {
		json_t *cells = json_array();
		for (uint32_t variant = 0; variant < functions->variants; variant++)
			json_array_append_new(cells,
					      function_cell_json(names, functions, row, variant));
		json_array_append_new(array, json_pack("{s:o, s:o, s:o, s:I, s:o}", "name",
						       html_name(names, view_label(row)), "module",
						       html_name(names, row->detail), "file",
						       html_name(names, row->file), "line",
						       (json_int_t)row->line, "cells", cells));
	}
	return array;
}

static json_t *view_row_json(struct html_names *names, const struct view *view,
			     const struct view_row *row)
{
	json_t *cells = json_array();
	for (uint32_t variant = 0; variant < view->variants; variant++) {
		const struct view_value *own = row->cells[variant];
		json_t *cell = own ? json_array() : json_null();
		for (uint32_t column = 0; own && column < view->column_count; column++)
			json_array_append_new(cell, view_unit(view, row, column) == UNIT_TEXT
							    ? html_name(names, own[column].text)
							    : html_number(own[column].number));
		json_array_append_new(cells, cell);
	}
	json_t *object =
		json_pack("{s:o, s:o, s:i, s:o}", "name", html_name(names, row->name), "detail",
			  html_name(names, row->detail), "depth", (int)row->depth, "cells", cells);
	if (view->of_facts)
		json_object_set_new(object, "unit", json_string(unit_names[row->unit]));
	if (row->line)
		json_object_set_new(object, "line", json_integer(row->line));
	if (row->marked)
		json_object_set_new(object, "marked", json_true());
	return object;
}

json_t *html_view(struct html_names *names, const struct view *view)
{
	json_t *columns = json_array(), *rows = json_array();
	for (const struct view_column *column = view->columns;
	     column < view->columns + view->column_count; column++)
		json_array_append_new(columns,
				      json_pack("{s:s, s:s?, s:s}", "key", column->key, "title",
						column->title, "unit", unit_names[column->unit]));
	ARRAY_EACH(row, &view->rows)
		json_array_append_new(rows, view_row_json(names, view, row));
	return json_pack("{s:s, s:s, s:o, s:o, s:i, s:o}", "title", view->title, "row_title",
			 view->row_title, "columns", columns, "rows", rows, "hidden",
			 (int)view->hidden, "notes", html_texts(&view->notes));
}
