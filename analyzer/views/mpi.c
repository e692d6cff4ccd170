// Time by the MPI call that the application made, and by its caller, with the spread over ranks.
// With --messages, it has the calls and their bytes too.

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
	CALLS,
	BYTES,
	FETCHED,
	WAITING_SHARE,
	WAITING,
	SIZES,
};

static const struct view_column columns[] = {
	{"time_s", "Time", UNIT_SECONDS},
	{"coverage_pct", "Cover%", UNIT_PERCENT},
	{"min_s", "Min", UNIT_SECONDS},
	{"mean_s", "Mean", UNIT_SECONDS},
	{"max_s", "Max", UNIT_SECONDS},
	{"max_rank", "at rank", UNIT_COUNT},
	{"cpu_s", NULL, UNIT_SECONDS},
	{"calls", "Calls", UNIT_EVENTS},
	{"bytes", "Bytes", UNIT_EVENTS},
	{"fetched_bytes", "Fetched", UNIT_EVENTS},
	{"waiting_pct", "Waiting%", UNIT_PERCENT},
	{"waiting_s", NULL, UNIT_SECONDS},
	{"sizes", NULL, UNIT_SIZES},
};

static void set_counts(struct view *view, struct view_value *cell, const struct mpi_counts *counts)
{
	cell[CALLS].number = counts->calls;
	cell[BYTES].number = counts->bytes;
	cell[FETCHED].number = counts->fetched_bytes;
	cell[WAITING_SHARE].number = 100 * counts->waiting_s / counts->timed_s;
	cell[WAITING].number = cell[TIME].number * counts->waiting_s / counts->timed_s;
	if (!isnan(counts->bytes + counts->fetched_bytes))
		cell[SIZES].sizes = memcpy(view_own(view, sizeof counts->calls_by_size),
					   counts->calls_by_size, sizeof counts->calls_by_size);
}

static void add_row(struct view *view, const struct mpi_site *site, const variant_list *variants)
{
	uint32_t index =
		view_add_row(view, (struct view_row){.name = site->call, .detail = site->caller});
	for (uint32_t variant = 0; variant < view->variants; variant++) {
		const struct mpi_cell *own = &site->cells[variant];
		if (!own->is_present && !own->counts)
			continue;
		struct view_value *cell = view_cell(view, index, variant);
		if (variant_has_paths(variants, variant)) {
			cell[TIME].number = own->time_s;
			cell[COVERAGE].number = own->coverage_pct;
			cell[MIN].number = own->min_s;
			cell[MEAN].number = own->mean_s;
			cell[MAX].number = own->max_s;
			cell[MAX_RANK].number =
				!own->is_present || own->max_rank == NONE ? NAN : own->max_rank;
			cell[CPU].number = own->cpu_s;
		}
		if (own->counts)
			set_counts(view, cell, own->counts);
	}
}

/** A row that has no time is still worth showing for its share of the calls or the bytes. */
static void weigh_by_counts(struct view *view)
{
	for (uint32_t variant = 0; variant < view->variants; variant++) {
		for (uint32_t column = CALLS; column <= FETCHED; column++) {
			double total = 0;
			ARRAY_EACH(row, &view->rows)
				total += fmax(view_value(row, variant, column).number, 0);
			ARRAY_EACH(row, &view->rows)
				row->weight =
					fmax(row->weight,
					     100 * view_value(row, variant, column).number / total);
		}
	}
	// That share orders only the rows whose times are equal.
	ARRAY_EACH(row, &view->rows)
		row->order = 1e-9 * row->weight;
}

/** People are shown only those columns of counts that have something to say. */
static void choose_columns(struct view *view, bool has_messages)
{
	view->own_columns = memcpy(xcalloc(1, sizeof columns), columns, sizeof columns);
	view->columns = view->own_columns;
	view->unused_columns = has_messages ? 0 : COUNT_OF(columns) - CALLS;
	for (uint32_t column = CALLS; column < COUNT_OF(columns); column++) {
		bool is_used = false;
		ARRAY_EACH(row, &view->rows)
			for (uint32_t variant = 0; variant < view->variants; variant++)
				is_used |= view_value(row, variant, column).number >=
					   (column == FETCHED);
		if (!is_used)
			view->own_columns[column].title = NULL;
	}
}

struct error *mpi_add(struct report *report)
{
	const variant_list *variants = report->table.variants;
	const struct messages *messages = &report->measures.messages;
	AUTO(mpi_sites_fini) struct mpi_sites sites = {0};
	TRY(mpi_sites_load(&sites, &report->table, messages));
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
	ARRAY_EACH(site, &sites.all)
		add_row(site->caller ? callers : calls, site, variants);
	bool has_messages = messages_were_recorded(messages);
	for (struct view *view = calls; view <= callers; view++) {
		weigh_by_counts(view);
		view_sort_by_coverage(view, COVERAGE);
		choose_columns(view, has_messages);
	}

	view_note(calls,
		  "From the call paths. Min, Mean and Max are CPU seconds over ranks: the rank "
		  "that waits least is often the one that the others wait for.");
	view_note(callers, "From the call paths.");
	view_note_missing_paths(calls, variants);
	if (!sites.all.count)
		view_note(calls, "No sample is in MPI.");
	if (calls->columns[CALLS].title)
		view_note(calls,
			  "Calls and Bytes are counted, over all ranks; Bytes are those given to "
			  "the call to send.");
	if (calls->columns[WAITING_SHARE].title)
		view_note(calls,
			  "Waiting%% is the estimated part of a collective's time before its "
			  "last rank arrives.");
	if (has_messages)
		view_note_messages(calls, &report->measures);
	return NULL;
}
