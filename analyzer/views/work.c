// The counted work of each function.

#include "views/views.h"
#include "views/work_columns.h"

#include <math.h>

enum {
	COVERAGE,
	TIME,
	CALLS,
};

static const struct view_column columns[] = {
	{"coverage_pct", "Cover%", UNIT_PERCENT},
	{"time_s", "Time", UNIT_SECONDS},
	{"calls", "Calls", UNIT_EVENTS},
};

static void add_row(struct view *view, uint32_t first, const struct table *table,
		    const struct table_row *row)
{
	uint32_t index =
		view_add_row(view, (struct view_row){.name = row->id.name,
						     .label = row->label,
						     .detail = row->id.module,
						     .file = row->id.file,
						     .line = row->id.line,
						     .weight = table_largest_coverage(table, row)});
	for (uint32_t variant = 0; variant < view->variants; variant++) {
		const struct cell *cell = &row->cells[variant];
		if (!cell->present)
			continue;
		struct view_value *values = view_cell(view, index, variant);
		values[COVERAGE].number = cell->values[COLUMN_COVERAGE];
		values[TIME].number = cell->values[COLUMN_TIME];
		values[CALLS].number = cell->work.is_counted ? cell->work.calls : NAN;
		work_columns_fill(values + first, table, variant, &cell->work,
				  cell->values[COLUMN_TIME]);
	}
}

static void note_roofs(struct view *view, const struct table *table, uint32_t variant)
{
	view_note(view,
		  "The roofs of %s are %.3g GFLOP/s scalar and %.3g vector, in double precision, "
		  "and %.3g GB/s from memory.",
		  table->variants->items[variant].name, roof_of_kind(table, variant, ROOF_SCALAR),
		  roof_of_kind(table, variant, ROOF_VECTOR),
		  roof_of_kind(table, variant, ROOF_MEMORY));
}

struct error *work_add(struct report *report)
{
	const struct table *table = &report->table;
	struct view *view = view_add(&report->views,
				     (struct view){.key = "work",
						   .title = "Counted work",
						   .row_title = "Function",
						   .detail_key = "module",
						   .columns = columns,
						   .column_count = COUNT_OF(columns)},
				     table->variants->count);
	uint32_t first = work_columns_add(view, table);
	ARRAY_EACH(row, &table->rows)
		if (table_has_counts(table))
			add_row(view, first, table, row);
	work_columns_note(view, first, table);
	bool has_noted_roofs = false;
	for (uint32_t variant = 0; variant < view->variants; variant++) {
		const char *name = table->variants->items[variant].name;
		if (!variant_counted_run(table->variants, variant))
			view_note(view, "%s has no counts: `crossprof count` adds them to a run.",
				  name);
		else if (!roofs_of(table, variant))
			view_note(view,
				  "%s has no roofs: they were not asked for, or too few CPUs were "
				  "free to measure them.",
				  name);
		else if (!roofs_of(table, variant)->read_bytes_per_s)
			view_note(view,
				  "The counts of %s cannot show a limit of memory, since an "
				  "earlier version made them: run `crossprof count` again.",
				  name);
		else if (!has_noted_roofs)
			note_roofs(view, table, variant);
		has_noted_roofs |= roofs_of(table, variant) != NULL;
	}
	return NULL;
}
