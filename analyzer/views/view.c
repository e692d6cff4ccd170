#include "views/view.h"

#include "base/buffer.h"
#include "base/text.h"

#include <math.h>
#include <regex.h>

struct view *view_add(view_list *views, struct view view, uint32_t variants)
{
	view.variants = variants;
	uint32_t index = ARRAY_PUSH(views, view);
	return &views->items[index];
}

struct view *view_add_facts(view_list *views, const char *key, const char *title, uint32_t variants)
{
	static const struct view_column value = {"value", "", UNIT_TEXT};
	return view_add(views,
			(struct view){.key = key,
				      .title = title,
				      .row_title = "",
				      .detail_key = NULL,
				      .columns = &value,
				      .column_count = 1,
				      .of_facts = true},
			variants);
}

static void row_fini(const struct view *view, struct view_row *row)
{
	for (uint32_t variant = 0; variant < view->variants; variant++)
		free(row->cells[variant]);
	free(row->cells);
}

void view_fini(struct view *view)
{
	ARRAY_EACH(row, &view->rows)
		row_fini(view, row);
	free(view->rows.items);
	string_list_fini(&view->notes);
	interner_fini(&view->strings);
	free(view->long_titles);
	free(view->hidden_pct);
	free(view->own_columns);
	ARRAY_EACH(block, &view->owned)
		free(*block);
	free(view->owned.items);
}

void *view_own(struct view *view, size_t size)
{
	void *block = xcalloc(1, size);
	ARRAY_PUSH(&view->owned, block);
	return block;
}

void view_drop_empty_rows(struct view *view)
{
	uint32_t kept = 0;
	ARRAY_EACH(row, &view->rows) {
		bool has_cell = false;
		for (uint32_t variant = 0; variant < view->variants; variant++)
			has_cell |= row->cells[variant] != NULL;
		if (has_cell)
			view->rows.items[kept++] = *row;
		else
			row_fini(view, row);
	}
	view->rows.count = kept;
}

void view_blank(struct view *view, const char *note)
{
	ARRAY_EACH(row, &view->rows)
		for (uint32_t variant = 0; variant < view->variants; variant++)
			free(TAKE(row->cells[variant]));
	if (!view->of_facts)
		view_drop_empty_rows(view);
	string_list_fini(&view->notes);
	view->notes = (string_list){0};
	view_note(view, "%s", note);
}

uint32_t view_add_row(struct view *view, struct view_row row)
{
	row.name = intern(&view->strings, row.name);
	row.key = intern(&view->strings, row.key);
	row.detail = intern(&view->strings, row.detail);
	row.file = intern(&view->strings, row.file);
	row.cells = xcalloc(view->variants, sizeof(struct view_value *));
	return ARRAY_PUSH(&view->rows, row);
}

struct view_value *view_cell(struct view *view, uint32_t row, uint32_t variant)
{
	struct view_value **cell = &view->rows.items[row].cells[variant];
	if (!*cell) {
		*cell = xcalloc(view->column_count, sizeof **cell);
		for (uint32_t column = 0; column < view->column_count; column++)
			(*cell)[column].number = NAN;
	}
	return *cell;
}

struct view_value *view_fact(struct view *view, uint32_t variant, const char *key, const char *name,
			     enum view_unit unit)
{
	uint32_t row = 0;
	while (row < view->rows.count && strcmp(view->rows.items[row].key, key) != 0)
		row++;
	if (row == view->rows.count)
		view_add_row(view,
			     (struct view_row){
				     .name = name, .key = key, .unit = unit, .weight = INFINITY});
	return view_cell(view, row, variant);
}

struct view_value view_value(const struct view_row *row, uint32_t variant, uint32_t column)
{
	return row->cells[variant] ? row->cells[variant][column]
				   : (struct view_value){.number = NAN};
}

void view_note(struct view *view, const char *format, ...)
{
	struct buffer note = {0};
	va_list arguments;
	va_start(arguments, format);
	buffer_vformat(&note, format, arguments);
	va_end(arguments);
	string_list_add_once(&view->notes, buffer_take(&note));
}

void view_note_missing_paths(struct view *view, const variant_list *variants)
{
	for (uint32_t variant = 0; variant < variants->count; variant++)
		if (!variant_has_paths(variants, variant))
			view_note(view, "%s has no paths: %s.", variants->items[variant].name,
				  variant_run(variants, variant)->imported
					  ? "it is a table"
					  : "record it with a --path-rate above 0");
}

void view_note_messages(struct view *view, const struct measures *measures)
{
	const variant_list *variants = measures->table->variants;
	for (uint32_t variant = 0; variant < variants->count; variant++) {
		const struct variant *own = &variants->items[variant];
		const char *problem = messages_problem(&measures->messages, variants, variant);
		if (problem)
			view_note(view, "%s has no counts of messages: %s.", own->name, problem);
		else if (measures->messages.runs[own->first_run].summary.is_partial)
			view_note(view,
				  "The counts of %s are those of the ranks that were measured.",
				  own->name);
	}
}

static int compare_rows(const void *a, const void *b)
{
	const struct view_row *left = a, *right = b;
	int order = ORDER(right->order, left->order);
	if (!order)
		order = strcmp(left->name, right->name);
	return order ? order : compare_optional(left->detail, right->detail);
}

void view_sort_by_coverage(struct view *view, uint32_t column)
{
	ARRAY_EACH(row, &view->rows) {
		for (uint32_t variant = 0; variant < view->variants; variant++) {
			double pct = row->cells[variant]
					     ? fmax(row->cells[variant][column].number, 0)
					     : 0;
			row->weight = fmax(row->weight, pct);
			row->order += pct;
		}
	}
	ARRAY_SORT(&view->rows, compare_rows);
}

static int compare_by_order(const void *a, const void *b, void *argument)
{
	const struct view *view = argument;
	uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
	int order = view->is_tree
			    ? ORDER(view->rows.items[right].order, view->rows.items[left].order)
			    : 0;
	return order ? order : ORDER(left, right);
}

static int compare_by_weight(const void *a, const void *b, void *argument)
{
	const struct view_row *rows = ((const struct view *)argument)->rows.items;
	uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
	int order = ORDER(rows[right].weight, rows[left].weight);
	if (!order)
		order = ORDER(rows[left].depth, rows[right].depth);
	return order ? order : ORDER(left, right);
}

/** The rows that @selection would show if there were room, the most deserving first. */
static void list_candidates(struct view *view, const struct selection *selection,
			    index_list *candidates)
{
	regex_t filter;
	if (regcomp(&filter, selection->filter ? selection->filter : "",
		    REG_EXTENDED | REG_NOSUB) != 0)
		return;
	for (uint32_t index = 0; index < view->rows.count; index++) {
		const struct view_row *row = &view->rows.items[index];
		bool matches = !selection->filter || regexec(&filter, row->name, 0, NULL, 0) == 0 ||
			       (row->detail && regexec(&filter, row->detail, 0, NULL, 0) == 0);
		if (matches && isfinite(row->weight) && row->weight >= selection->min_coverage_pct)
			ARRAY_PUSH(candidates, index);
	}
	regfree(&filter);
	if (candidates->count)
		qsort_r(candidates->items, candidates->count, sizeof(uint32_t),
			view->is_tree && selection->is_strict ? compare_by_weight
							      : compare_by_order,
			view);
}

void view_select(struct view *view, const struct selection *selection)
{
	AUTO_ARRAY index_list candidates = {0};
	list_candidates(view, selection, &candidates);
	AUTO_FREE bool *shown = xcalloc(view->rows.count, sizeof *shown);
	for (uint32_t i = 0; i < candidates.count && (!selection->top || i < selection->top); i++)
		shown[candidates.items[i]] = true;
	for (uint32_t index = view->rows.count, needed_above = 0; index--;) {
		uint32_t depth = view->rows.items[index].depth;
		shown[index] |= depth < needed_above;
		needed_above = shown[index] ? depth : needed_above;
	}

	uint32_t kept = 0, surplus = 0;
	for (uint32_t index = 0; index < view->rows.count; index++) {
		struct view_row *row = &view->rows.items[index];
		if (row->for_programs && !selection->for_programs) {
			row_fini(view, row);
			surplus++;
			continue;
		}
		if (shown[index] || isinf(row->weight)) {
			view->rows.items[kept++] = *row;
			continue;
		}
		for (uint32_t variant = 0; view->hidden_pct && variant < view->variants; variant++)
			view->hidden_pct[variant] += fmax(view_value(row, variant, 0).number, 0);
		row_fini(view, row);
	}
	view->hidden += view->rows.count - kept - surplus;
	view->rows.count = kept;
}
