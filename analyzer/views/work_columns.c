#include "views/work_columns.h"

#include "base/text.h"
#include "names/shorten.h"

#include <math.h>

#define MOST_NAMED 3
#define NAME_COLUMNS 40
#define NAMED_PCT 0.5

static const struct view_column columns[WORK_COLUMNS] = {
	{"gflops", "GFLOP/s", UNIT_RATIO},   {"gb_per_s", "GB/s", UNIT_RATIO},
	{"intensity", "Flop/B", UNIT_RATIO}, {"roof_pct", "Roof%", UNIT_PERCENT},
	{"limit", "Limit", UNIT_TEXT},       {"bound", "Bound", UNIT_TEXT},
	{"flops", NULL, UNIT_COUNT},         {"bytes_loaded", NULL, UNIT_COUNT},
	{"bytes_stored", NULL, UNIT_COUNT},  {"instructions", NULL, UNIT_COUNT},
	{"reason", NULL, UNIT_TEXT},
};

uint32_t work_columns_add(struct view *view, const struct table *table)
{
	bool has_roofs = false;
	for (uint32_t variant = 0; variant < view->variants; variant++)
		has_roofs |= roofs_of(table, variant) != NULL;
	uint32_t first = view->column_count;
	view->own_columns = xcalloc(first + WORK_COLUMNS, sizeof *view->own_columns);
	memcpy(view->own_columns, view->columns, first * sizeof *view->columns);
	for (uint32_t column = 0; column < WORK_COLUMNS; column++) {
		struct view_column *own = &view->own_columns[first + column];
		*own = columns[column];
		if (!table_has_counts(table) ||
		    (!has_roofs && (column == WORK_ROOF || column == WORK_LIMIT)))
			own->title = NULL;
	}
	view->columns = view->own_columns;
	view->column_count += WORK_COLUMNS;
	return first;
}

void work_columns_fill(struct view_value *values, const struct table *table, uint32_t variant,
		       const struct work *work, double time_s)
{
	values[WORK_REASON].text = work->reason;
	if (!work->is_counted)
		return;
	struct rates rates = rates_of(table, variant, work, time_s);
	values[WORK_GFLOPS].number = rates.gflops;
	values[WORK_GB_PER_S].number = rates.gb_per_s;
	values[WORK_INTENSITY].number = rates.intensity;
	values[WORK_ROOF].number = rates.roof_pct;
	values[WORK_LIMIT].text = limit_names[rates.limit];
	values[WORK_BOUND].text = bound_names[work_bound(work)];
	values[WORK_FLOPS].number = work->flops;
	values[WORK_LOADED].number = work->bytes_loaded;
	values[WORK_STORED].number = work->bytes_stored;
	values[WORK_INSTRUCTIONS].number = work->instructions;
}

/** Give the reasons of the hottest rows. The first column is their coverage. */
static void note_reasons(struct view *view, uint32_t first)
{
	uint32_t named = 0;
	ARRAY_EACH(row, &view->rows) {
		for (uint32_t variant = 0; variant < view->variants && named < MOST_NAMED;
		     variant++) {
			const struct view_value *cell = row->cells[variant];
			if (!cell || !cell[first + WORK_REASON].text || cell[0].number < NAMED_PCT)
				continue;
			AUTO_FREE char *safe = printable(view_label(row));
			AUTO_FREE char *name = shorten_name(safe, NAME_COLUMNS);
			view_note(view, "%s is not %s: %s.", name,
				  cell[first + WORK_BOUND].text ? "exact" : "counted",
				  cell[first + WORK_REASON].text);
			named++;
			break;
		}
	}
}

void work_columns_note(struct view *view, uint32_t first, const struct table *table)
{
	if (!table_has_counts(table))
		return;
	bool has_upper = false, has_inexact = false;
	ARRAY_EACH(row, &view->rows) {
		for (uint32_t variant = 0; variant < view->variants; variant++) {
			const char *bound = view_value(row, variant, first + WORK_BOUND).text;
			has_upper |= bound == bound_names[BOUND_UPPER];
			has_inexact |= bound && bound != bound_names[BOUND_EXACT];
		}
	}
	view_note(view, "Operations and bytes are counted in a second run; the bytes are those "
			"that instructions load and store.");
	if (view->columns[first + WORK_LIMIT].title)
		view_note(view, "Roof%% is the share of the machine's measured peak, and Limit is "
				"NA where no roof is near.");
	if (has_upper)
		view_note(view, "An upper bound counts masked lanes in full.");
	if (!has_inexact)
		view->own_columns[first + WORK_BOUND].title = NULL;
	note_reasons(view, first);
}
