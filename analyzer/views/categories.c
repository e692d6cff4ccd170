// Time by kind of work.

#include "compare/preemption.h"
#include "views/views.h"

#include <math.h>

enum {
	TIME,
	COVERAGE,
	WALL_SHARE,
	CPU,
};

static const struct view_column columns[] = {
	{"time_s", "Time", UNIT_SECONDS},
	{"coverage_pct", "Cover%", UNIT_PERCENT},
	{"wall_pct", "Wall%", UNIT_PERCENT},
	{"cpu_s", NULL, UNIT_SECONDS},
};

struct error *categories_add(struct report *report)
{
	const struct table *table = &report->table;
	struct view *view = view_add(&report->views,
				     (struct view){.key = "categories",
						   .title = "Categories",
						   .row_title = "Category",
						   .detail_key = NULL,
						   .columns = columns,
						   .column_count = COUNT_OF(columns)},
				     table->variants->count);
	for (int category = 0; category < CATEGORIES; category++)
		view_add_row(view, (struct view_row){.name = category_names[category],
						     .weight = INFINITY});
	uint32_t idle = view_add_row(
		view, (struct view_row){.name = "(idle)", .weight = INFINITY, .for_people = true});
	uint32_t preempted = view_add_row(view, (struct view_row){.name = "(of it, no CPU)",
								  .depth = 1,
								  .weight = INFINITY,
								  .for_people = true});

	view_note(view, "From the call paths: whatever runs under MPI is MPI, and a parallel "
			"region is Application. Idle is the rest of the wall time, in which "
			"threads slept or waited for a CPU.");
	for (uint32_t variant = 0; variant < view->variants; variant++) {
		double total_s = 0, wall_s = table->outcomes[variant].wall_s;
		double wall_pct_per_s = wall_s > 0 ? 100 / wall_s : NAN;
		for (int category = 0; category < CATEGORIES; category++)
			total_s += measures_category_s(&report->measures, variant, category);
		for (int category = 0; category < CATEGORIES && total_s > 0; category++) {
			struct view_value *cell = view_cell(view, (uint32_t)category, variant);
			cell[TIME].number =
				measures_category_s(&report->measures, variant, category);
			cell[COVERAGE].number = 100 * cell[TIME].number / total_s;
			cell[WALL_SHARE].number = cell[TIME].number * wall_pct_per_s;
			cell[CPU].number =
				isnan(wall_s)
					? NAN
					: cell[TIME].number *
						  (double)table_summary(table, variant)->width;
		}
		if (!isnan(wall_s)) {
			struct view_value *cell = view_cell(view, idle, variant);
			cell[TIME].number = fmax(table_idle_s(table, variant), 0);
			cell[WALL_SHARE].number = cell[TIME].number * wall_pct_per_s;
			cell = view_cell(view, preempted, variant);
			cell[TIME].number = preemption_seconds(table, variant);
			cell[WALL_SHARE].number = cell[TIME].number * wall_pct_per_s;
		}
		if (!table_summary(table, variant)->path_ns && !table->variants->stretch.is_cut)
			view_note(view,
				  "%s has no paths, so each function counts by its own library, "
				  "whoever called it.",
				  table->variants->items[variant].name);
	}
	return NULL;
}
