// Blocked time by function and blocking call.

#include "views/views.h"

#include <math.h>

enum {
	BLOCKED,
	WALL_SHARE,
	CALLS,
	CHIEF_CALLS,
	PATH,
};

static const struct view_column columns[] = {
	{"blocked_s", "Blocked", UNIT_SECONDS},
	{"wall_pct", "Wall%", UNIT_PERCENT},
	{"calls", NULL, UNIT_PARTS},
	{"chief_calls", "In", UNIT_TEXT},
	{"path", "Path", UNIT_TEXT},
};

static const char *chief_calls(struct view *view, const struct wait_cell *cell)
{
	AUTO_BUFFER struct buffer text = {0};
	ARRAY_EACH(call, &cell->calls) {
		if (text.length && call->seconds < cell->blocked_s / 10)
			break;
		buffer_separate(&text, ", ");
		buffer_add(&text, call->name);
	}
	return intern(&view->strings, text.bytes);
}

static void add_row(struct view *view, const struct report *report, const struct wait_row *row)
{
	uint32_t index =
		view_add_row(view, (struct view_row){.name = row->name,
						     .label = row->label,
						     .detail = row->module,
						     .weight = row->is_named ? 0 : INFINITY});
	for (uint32_t variant = 0; variant < view->variants; variant++) {
		const struct wait_cell *own = &row->cells[variant];
		if (!report->measures.waits.is_recorded[variant] ||
		    (row->is_named && !own->calls.count))
			continue;
		struct view_value *cell = view_cell(view, index, variant);
		cell[BLOCKED].number = own->blocked_s;
		cell[WALL_SHARE].number =
			100 * own->blocked_s / report->table.outcomes[variant].wall_s;
		cell[CALLS].parts = &own->calls;
		cell[CHIEF_CALLS].text = chief_calls(view, own);
		cell[PATH].text = own->path;
	}
}

struct error *waits_add(struct report *report)
{
	const variant_list *variants = report->table.variants;
	struct view *view = view_add(&report->views,
				     (struct view){.key = "waits",
						   .title = "Waits",
						   .row_title = "Function",
						   .detail_key = "module",
						   .columns = columns,
						   .column_count = COUNT_OF(columns)},
				     variants->count);
	ARRAY_EACH(row, &report->measures.waits.rows)
		add_row(view, report, row);
	view_sort_by_coverage(view, WALL_SHARE);
	if (view->rows.count)
		view_note(
			view,
			"Blocked is seconds / width, as Time is, but a call that holds up a whole "
			"process counts for all its threads. Unnamed time is that of other calls, "
			"of page faults, and of threads that had not started or had ended.");
	for (uint32_t variant = 0; variant < variants->count; variant++) {
		const char *name = variants->items[variant].name;
		if (!report->measures.waits.is_recorded[variant])
			view_note(view, "%s has no waits: %s.", name,
				  variant_run(variants, variant)->imported
					  ? "it is a table"
					  : "record it with --waits");
		if (report->measures.waits.is_scaled[variant])
			view_note(view,
				  "Threads of %s waited while others had their CPUs, so its waits "
				  "are scaled down to the time that CPUs stood idle.",
				  name);
	}
	return NULL;
}
