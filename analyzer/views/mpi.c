// Time by the MPI call that the application made, and by its caller, with the spread over ranks.

#include "measures/mpi_sites.h"
#include "views/views.h"

#include <math.h>

enum {
	TIME,
	COVERAGE,
	MIN,
	MEAN,
	MAX,
	MAX_RANK,
	CPU,
};

static const struct view_column columns[] = {
	{"time_s", "Time", UNIT_SECONDS}, {"coverage_pct", "Cover%", UNIT_PERCENT},
	{"min_s", "Min", UNIT_SECONDS},   {"mean_s", "Mean", UNIT_SECONDS},
	{"max_s", "Max", UNIT_SECONDS},   {"max_rank", "at rank", UNIT_COUNT},
	{"cpu_s", NULL, UNIT_SECONDS},
};

static void add_row(struct view *view, const struct mpi_site *site)
{
	uint32_t index =
		view_add_row(view, (struct view_row){.name = site->call, .detail = site->caller});
	for (uint32_t variant = 0; variant < view->variants; variant++) {
		const struct mpi_cell *own = &site->cells[variant];
		if (!own->is_present)
			continue;
		struct view_value *cell = view_cell(view, index, variant);
		cell[TIME].number = own->time_s;
		cell[COVERAGE].number = own->coverage_pct;
		cell[MIN].number = own->min_s;
		cell[MEAN].number = own->mean_s;
		cell[MAX].number = own->max_s;
		cell[MAX_RANK].number = own->max_rank == NONE ? NAN : own->max_rank;
		cell[CPU].number = own->cpu_s;
	}
}

struct error *mpi_add(struct report *report)
{
	const variant_list *variants = report->table.variants;
	AUTO(mpi_sites_fini) struct mpi_sites sites = {0};
	TRY(mpi_sites_load(&sites, &report->table));
	view_add(&report->views,
		 (struct view){.key = "mpi_calls",
			       .title = "MPI calls",
			       .row_title = "Call",
			       .columns = columns,
			       .column_count = COUNT_OF(columns)},
		 variants->count);
	struct view *callers = view_add(&report->views,
					(struct view){.key = "mpi_callers",
						      .title = "MPI calls by caller",
						      .row_title = "Call",
						      .detail_key = "caller",
						      .columns = columns,
						      .column_count = COUNT_OF(columns)},
					variants->count);
	struct view *calls = callers - 1;
	view_note(calls,
		  "From the call paths. Min, Mean and Max are CPU seconds over ranks: the rank "
		  "that waits least is often the one that the others wait for.");
	view_note(callers, "From the call paths.");
	view_note_missing_paths(calls, variants);
	if (!sites.all.count)
		view_note(calls, "No sample is in MPI.");
	ARRAY_EACH(site, &sites.all)
		add_row(site->caller ? callers : calls, site);
	view_sort_by_coverage(calls, COVERAGE);
	view_sort_by_coverage(callers, COVERAGE);
	return NULL;
}
