// Each function's spread over threads, ranks and hosts, in a few numbers however many those are.

#include "measures/rowtimes.h"
#include "views/views.h"

#include <math.h>

enum {
	MIN,
	MEAN,
	MAX,
	THREAD_RATIO,
	RANK_RATIO,
	HOST_RATIO,
	SLOWEST,
	SLOWEST_RANK,
	SLOWEST_HOST,
};

static const struct view_column columns[] = {
	{"min_s", "Min", UNIT_SECONDS},         {"mean_s", "Mean", UNIT_SECONDS},
	{"max_s", "Max", UNIT_SECONDS},         {"thread_imbalance", "Thread", UNIT_RATIO},
	{"rank_imbalance", "Rank", UNIT_RATIO}, {"host_imbalance", "Host", UNIT_RATIO},
	{"slowest", "Slowest", UNIT_TEXT},      {"slowest_rank", NULL, UNIT_COUNT},
	{"slowest_host", NULL, UNIT_TEXT},
};

/** Threads, or groups of them. The profile has each group's threads together. */
struct level {
	struct tally rows; // of the group in hand
	uint32_t group;
	uint32_t workers; // in it
	struct peak {
		double worker_ns; // the most of any group, for each of its workers
		uint32_t group;
	} * peaks; // by row
};

struct spreads {
	const struct thread_list *thread_list;
	struct level ranks, hosts;
	uint32_t workers;
	struct over_threads {
		double sum_ns, min_ns, max_ns;
		uint32_t workers;
		const struct listed_thread *slowest;
	} * rows;
};

static struct level level_new(uint32_t rows)
{
	return (struct level){tally_new(rows), .peaks = xcalloc(rows, sizeof(struct peak))};
}

static void level_close_group(struct level *level)
{
	ARRAY_EACH(row, &level->rows.touched) {
		double worker_ns = (double)level->rows.sums[*row] / level->workers;
		if (worker_ns > level->peaks[*row].worker_ns)
			level->peaks[*row] = (struct peak){worker_ns, level->group};
	}
	tally_clear(&level->rows);
	level->workers = 0;
}

static void level_add(struct level *level, uint32_t group, const struct tally *rows)
{
	if (group != level->group)
		level_close_group(level);
	level->group = group;
	level->workers++;
	ARRAY_EACH(row, &rows->touched)
		tally_add(&level->rows, *row, rows->sums[*row]);
}

static void spreads_fini(struct spreads *spreads)
{
	tally_fini(&spreads->ranks.rows);
	tally_fini(&spreads->hosts.rows);
	free(spreads->ranks.peaks);
	free(spreads->hosts.peaks);
	free(spreads->rows);
}

static void add_thread(const struct listed_thread *thread, const struct tally *rows, void *argument)
{
	struct spreads *spreads = argument;
	if (thread->number == NONE)
		return;
	spreads->workers++;
	level_add(&spreads->ranks, thread->process, rows);
	level_add(&spreads->hosts, spreads->thread_list->processes.items[thread->process].host,
		  rows);
	ARRAY_EACH(row, &rows->touched) {
		struct over_threads *own = &spreads->rows[*row];
		double time_ns = (double)rows->sums[*row];
		own->sum_ns += time_ns;
		own->min_ns = !own->workers++ || time_ns < own->min_ns ? time_ns : own->min_ns;
		if (time_ns > own->max_ns) {
			own->max_ns = time_ns;
			own->slowest = thread;
		}
	}
}

static void fill_cell(struct view *view, struct view_value *cell, const struct spreads *spreads,
		      uint32_t row, uint32_t runs)
{
	const struct thread_list *thread_list = spreads->thread_list;
	const struct over_threads *own = &spreads->rows[row];
	if (!cell[SLOWEST].text) { // of repeats, the first
		uint32_t rank = thread_list->processes.items[spreads->ranks.peaks[row].group].rank;
		cell[SLOWEST].text = intern_owned(
			&view->strings, thread_list_describe(thread_list, own->slowest->process,
							     own->slowest->number));
		cell[SLOWEST_RANK].number = rank == NONE ? NAN : rank;
		cell[SLOWEST_HOST].text =
			intern(&view->strings,
			       thread_list->hosts.items[spreads->hosts.peaks[row].group].name);
	}
	view_add_share(&cell[MIN], own->workers < spreads->workers ? 0 : own->min_ns / 1e9, runs);
	view_add_share(&cell[MEAN], own->sum_ns / 1e9 / spreads->workers, runs);
	view_add_share(&cell[MAX], own->max_ns / 1e9, runs);
	// Seconds until every run is in.
	view_add_share(&cell[THREAD_RATIO], own->max_ns / 1e9, runs);
	view_add_share(&cell[RANK_RATIO], spreads->ranks.peaks[row].worker_ns / 1e9, runs);
	view_add_share(&cell[HOST_RATIO], spreads->hosts.peaks[row].worker_ns / 1e9, runs);
}

static struct error *add_run(struct view *view, const struct table *table, uint32_t variant,
			     uint32_t run)
{
	AUTO(thread_list_fini) struct thread_list thread_list = {0};
	TRY(thread_list_load(&thread_list, table->variants->runs.items[run].path));
	uint32_t rows = table->rows.count;
	AUTO(spreads_fini)
	struct spreads spreads = {&thread_list, level_new(rows), level_new(rows), 0,
				  xcalloc(rows, sizeof(struct over_threads))};
	TRY(row_times_visit(table, run, &thread_list, add_thread, &spreads));
	level_close_group(&spreads.ranks);
	level_close_group(&spreads.hosts);
	for (uint32_t index = 0; index < rows; index++) {
		uint32_t row = table->rows.items[index].number;
		if (spreads.rows[row].slowest)
			fill_cell(view, view_cell(view, index, variant), &spreads, row,
				  table->variants->items[variant].runs);
	}
	return NULL;
}

struct error *threads_add(struct report *report)
{
	const struct table *table = &report->table;
	const variant_list *variants = table->variants;
	struct view *view =
		view_add(&report->views,
			 (struct view){"threads", "Spread over threads", "Function", "module",
				       columns, .column_count = COUNT_OF(columns)},
			 variants->count);
	view_note(view, "From the flat samples. Min, Mean and Max are CPU seconds over all working "
			"threads. Thread, Rank and Host give the slowest of each over the mean, so "
			"1.00 is even.");
	ARRAY_EACH(row, &table->rows)
		view_add_row(view, (struct view_row){row->label, .detail = row->id.module,
						     .weight = table_largest_coverage(table, row)});
	for (uint32_t variant = 0; variant < variants->count; variant++) {
		if (variant_run(variants, variant)->imported) {
			view_note(view, "%s is a table, which has no threads.",
				  variants->items[variant].name);
			continue;
		}
		EACH_RUN(run, variants, variant)
			TRY(add_run(view, table, variant, run));
		ARRAY_EACH(row, &view->rows)
			for (int column = THREAD_RATIO; row->cells[variant] && column <= HOST_RATIO;
			     column++)
				row->cells[variant][column].number /=
					row->cells[variant][MEAN].number;
	}
	return NULL;
}
