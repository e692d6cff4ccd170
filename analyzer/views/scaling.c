// Speed-up and efficiency, where variants differ in ranks or threads.

#include "measures/scaling.h"
#include "views/views.h"

#include <math.h>

enum {
	WORKERS,
	ELAPSED,
	SPEEDUP,
	EFFICIENCY,
	AGAINST,
};

static const struct view_column columns[] = {
	{"workers", "Workers", UNIT_COUNT},  {"elapsed_s", "Elapsed", UNIT_SECONDS},
	{"speedup", "Speed-up", UNIT_RATIO}, {"efficiency", "Efficiency", UNIT_SHARE},
	{"against", NULL, UNIT_TEXT},
};

static void add_row(struct view *view, const struct table *table, const struct table_row *row,
		    const struct scaling *scaling)
{
	uint32_t index =
		view_add_row(view, (struct view_row){.name = row ? row->label : "(whole run)",
						     .detail = row ? row->id.module : NULL,
						     .weight = row ? 0 : INFINITY});
	for (uint32_t variant = 0; variant < view->variants; variant++) {
		if (row && !row->cells[variant].present)
			continue;
		uint32_t reference = scaling->references[variant];
		double own_s = scaling_elapsed_s(table, row, variant);
		struct view_value *cell = view_cell(view, index, variant);
		cell[WORKERS].number = scaling->workers[variant];
		cell[ELAPSED].number = own_s;
		cell[SPEEDUP].number =
			own_s > 0 ? scaling_elapsed_s(table, row, reference) / own_s : NAN;
		cell[EFFICIENCY].number = cell[SPEEDUP].number * scaling->workers[reference] /
					  scaling->workers[variant];
		cell[AGAINST].text = table->variants->items[reference].name;
		if (row)
			view->rows.items[index].weight =
				fmax(view->rows.items[index].weight,
				     table_value(row, variant, COLUMN_COVERAGE));
	}
}

struct error *scaling_add(struct report *report)
{
	const struct table *table = &report->table;
	const variant_list *variants = table->variants;
	struct view *view = view_add(&report->views,
				     (struct view){.key = "scaling",
						   .title = "Scaling",
						   .row_title = "Function",
						   .detail_key = "module",
						   .columns = columns,
						   .column_count = COUNT_OF(columns)},
				     variants->count);
	AUTO(scaling_fini) struct scaling scaling;
	scaling_init(&scaling, table);
	if (variants->stretch.is_cut) {
		view_note(view, NOTE_WHOLE_RUNS);
		return NULL;
	}
	if (!scaling.workers_differ) {
		view_note(view, "Every variant has the same number of workers. Record one build "
				"with several numbers of ranks or threads.");
		return NULL;
	}

	view_note(view,
		  "From the flat samples. Workers are the threads that work at once, in all ranks. "
		  "A function's elapsed time is the larger of its Time and its Max. Speed-up is "
		  "against %s.",
		  variants->items[table->baseline].name);
	for (uint32_t variant = 0; variant < variants->count; variant++) {
		if (scaling.references[variant] != table->baseline)
			view_note(view, "For the build and problem of %s, it is against that.",
				  variants->items[scaling.references[variant]].name);
		if (!variant_run(variants, variant)->imported &&
		    scaling.workers[variant] > (double)table_summary(table, variant)->width)
			view_note(view, "%s has more workers than CPUs.",
				  variants->items[variant].name);
	}
	add_row(view, table, NULL, &scaling);
	ARRAY_EACH(row, &report->views.items->rows)
		add_row(view, table, row->function, &scaling);
	return NULL;
}
