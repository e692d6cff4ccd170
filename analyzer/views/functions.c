// The function table.

#include "views/views.h"

#include <math.h>

static void add_column(struct view *view, const char *key, const char *title,
		       const char *long_title, enum view_unit unit)
{
	view->own_columns[view->column_count] = (struct view_column){key, title, unit};
	view->long_titles[view->column_count++] = long_title;
}

/** The fixed columns, the symbols, the events and IPC, the vector share, and the change. The
 * vector share gets its title, and so is shown, once some row has one. */
static void add_columns(struct view *view, const struct table *table, bool has_vectors)
{
	const uint32_t most = table_columns(table) + 4;
	view->columns = view->own_columns = xcalloc(most, sizeof *view->columns);
	view->long_titles = xcalloc(most, sizeof(const char *));
	view->fixed_columns = FIXED_COLUMNS;
	for (int column = 0; column < FIXED_COLUMNS; column++) {
		const struct column_entry *entry = &column_table[column];
		bool measured = table->has_column[column] || column == COLUMN_COVERAGE;
		add_column(view, entry->key, measured ? entry->short_title : NULL, entry->title,
			   entry->is_count ? UNIT_COUNT : UNIT_RATIO);
	}
	add_column(view, "symbols", NULL, NULL, UNIT_SYMBOLS);
	add_column(view, "events", NULL, NULL, UNIT_GROUP);
	for (uint32_t column = FIXED_COLUMNS; column < table_columns(table); column++) {
		const char *name = table->counters.items[column - FIXED_COLUMNS];
		bool ipc = table_column_is_ipc(table, column);
		add_column(view, ipc ? "ipc" : name, name, name, ipc ? UNIT_RATIO : UNIT_EVENTS);
	}
	if (has_vectors)
		add_column(view, VECTOR_KEY, NULL, "Vector (%)", UNIT_PERCENT);
	add_column(view, "change", view->variants > 1 ? "Change" : NULL, "Change", UNIT_CHANGE);
}

static void add_row(struct view *view, const struct report *report, const struct table_row *row)
{
	const struct table *table = &report->table;
	const struct hotspot *code = hotspots_find_code(&report->measures.code, row);
	uint32_t index =
		view_add_row(view, (struct view_row){.name = row->id.name,
						     .label = row->label,
						     .detail = row->id.module,
						     .file = row->id.file,
						     .line = row->id.line,
						     .weight = table_largest_coverage(table, row),
						     .function = row});
	for (uint32_t variant = 0; variant < view->variants; variant++) {
		if (!row->cells[variant].present)
			continue;
		struct view_value *value = view_cell(view, index, variant);
		for (uint32_t column = 0; column < FIXED_COLUMNS; column++)
			value++->number = table_value(row, variant, column);
		if (table->outcomes[variant].gflops_source == GFLOPS_COUNTED &&
		    !isnan(table_value(row, variant, COLUMN_GFLOPS)))
			view_cell(view, index, variant)[COLUMN_GFLOPS].bound =
				work_flops_bound(&row->cells[variant].work);
		value->symbols = &row->cells[variant].symbols;
		value += 2;
		for (uint32_t column = FIXED_COLUMNS; column < table_columns(table); column++)
			value++->number = table_value(row, variant, column);
		if (report->measures.code.all.count) {
			value->number =
				code ? 100 - mix_pct(&code->cells[variant].mix, MIX_SCALAR) : NAN;
			if (!isnan(value++->number))
				view->own_columns[view->column_count - 2].title = "Vec%";
		}
		value->change = &row->cells[variant].change;
	}
}

static char *legend_of(const struct table *table)
{
	struct buffer text = {0};
	buffer_add(&text, "Time is CPU seconds / width (the threads that can run at once); Max "
			  "and Dev are over threads.");
	if (table->variants->count > 1)
		buffer_format(&text, " Change is in Time against %s%s",
			      table->has_problems ? "the baseline of each problem"
						  : table->variants->items[table->baseline].name,
			      table->has_repeats ? ". Its interval allows for all the comparisons "
						   "made, and is given above 0.5% coverage."
						 : ".");
	if (table->variants->count > 1 && !isnan(table->matched_own_pct))
		buffer_format(&text,
			      " Rows that every variant has hold %.1f%% of the program's own time.",
			      floor(table->matched_own_pct * 10) / 10);
	return buffer_take(&text);
}

static void note_counted(struct view *view, const struct table *table)
{
	AUTO_BUFFER struct buffer names = {0};
	uint32_t count = 0;
	for (uint32_t variant = 0; variant < view->variants; variant++) {
		if (table->outcomes[variant].gflops_source != GFLOPS_COUNTED)
			continue;
		buffer_add(&names, count++ ? ", " : " for ");
		buffer_add(&names, table->variants->items[variant].name);
	}
	bool has_marks = false;
	ARRAY_EACH(row, &view->rows)
		for (uint32_t variant = 0; variant < view->variants; variant++)
			has_marks |= view_value(row, variant, COLUMN_GFLOPS).bound > BOUND_EXACT;
	if (count)
		view_note(view, "GFLOP/s is counted in a second run%s%s.",
			  count < view->variants ? names.bytes : "",
			  has_marks ? "; <, > and ~ mark what is not exact" : "");
}

struct error *functions_add(struct report *report)
{
	const struct table *table = &report->table;
	struct view *view = view_add(&report->views,
				     (struct view){.key = "functions",
						   .title = NULL,
						   .row_title = "Function",
						   .detail_key = "module",
						   .detail_title = "Module"},
				     table->variants->count);
	view->legend = intern_owned(&view->strings, legend_of(table));
	view->hidden_pct = xcalloc(view->variants, sizeof *view->hidden_pct);
	add_columns(view, table, report->measures.code.all.count);
	ARRAY_EACH(row, &table->rows)
		add_row(view, report, row);
	note_counted(view, table);
	if (table->variants->stretch.is_cut)
		view_note(view, "In a stretch, only Coverage and Time are known: the other columns "
				"are NA.");
	return NULL;
}
