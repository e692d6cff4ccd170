#include "compare/runs.h"

#include "base/tally.h"
#include "base/threads.h"
#include "profile/reader.h"

#include <math.h>

struct thread_merge {
	const struct placement *placements;
	struct spread *spreads; // by row
	struct tally rows;      // of the thread in hand
	double total_s;
};

/** Merge within the thread first: the statistics are over threads, not over symbols. */
static void merge_thread(const weight_list *weights, bool sampled, void *argument)
{
	struct thread_merge *merge = argument;
	uint64_t thread_ns = 0;
	ARRAY_EACH(weight, weights) {
		uint32_t row = merge->placements[weight->frame].row;
		if (row == NONE)
			continue;
		tally_add(&merge->rows, row, weight->weight_ns);
		thread_ns += weight->weight_ns;
	}
	double pct_per_ns = 100 / (double)thread_ns;
	ARRAY_EACH(row, &merge->rows.touched) {
		double row_ns = (double)(int64_t)merge->rows.sums[*row];
		spread_add(&merge->spreads[*row], row_ns * 1e-9, row_ns * pct_per_ns, sampled);
	}
	tally_clear(&merge->rows);
	merge->total_s += (double)thread_ns * 1e-9;
}

/** All the time as that of one thread, which gives the right totals and no statistics. */
static void merge_totals(const struct profile *profile, struct thread_merge *merge)
{
	AUTO_ARRAY weight_list weights = {0};
	for (uint32_t frame = 0; frame < profile->frames.count; frame++)
		ARRAY_PUSH(&weights,
			   (struct frame_weight){frame, profile->frames.items[frame].self_ns});
	merge_thread(&weights, false, merge);
}

static struct error *fill_recorded(struct table *table, uint32_t index, bool totals_only)
{
	const struct run *run = &table->variants->runs.items[index];
	AUTO_FREE struct spread *spreads = xcalloc(table->rows.count, sizeof *spreads);
	struct thread_merge merge = {.placements = table->match.placements[index],
				     .spreads = spreads,
				     .rows = tally_new(table->rows.count),
				     .total_s = 0};
	struct error *error =
		totals_only ? NULL
			    : profile_each_thread(run->path, &run->profile, merge_thread, &merge);
	if (totals_only)
		merge_totals(&run->profile, &merge);
	tally_fini(&merge.rows);
	for (uint32_t row = 0; row < table->rows.count; row++)
		cell_from_spread(&table->rows.items[row].run_cells[index], &spreads[row],
				 merge.total_s, (double)run->profile.summary.width);
	for (uint32_t row = 0; table->variants->stretch.is_cut && row < table->rows.count; row++)
		for (int column = 0; column < FIXED_COLUMNS; column++)
			if (column_table[column].is_over_threads)
				table->rows.items[row].run_cells[index].values[column] = NAN;
	return error;
}

static void fill_imported(struct table *table, uint32_t index)
{
	const struct run *run = &table->variants->runs.items[index];
	for (uint32_t line = 0; line < run->lines.count; line++)
		cell_add_imported(&table->rows.items[table->match.placements[index][line].row]
					   .run_cells[index],
				  run->lines.items[line].values);
}

int runs_worth_threads(const variant_list *variants)
{
	const uint64_t least_threads = 10000;
	uint64_t threads = 0;
	ARRAY_EACH(run, &variants->runs)
		threads += run->profile.summary.threads;
	return threads > least_threads ? (int)variants->runs.count : 1;
}

struct filling {
	struct table *table;
	bool totals_only;
};

static struct error *fill_run(uint32_t index, void *argument)
{
	const struct filling *filling = argument;
	if (!filling->table->variants->runs.items[index].imported)
		return fill_recorded(filling->table, index, filling->totals_only);
	fill_imported(filling->table, index);
	return NULL;
}

struct error *runs_fill(struct table *table, bool totals_only)
{
	const variant_list *variants = table->variants;
	return threads_run(runs_worth_threads(variants), variants->runs.count, fill_run,
			   &(struct filling){table, totals_only || variants->stretch.is_cut});
}

/** @mean is NAN if a run that has the function lacks the number; one without the function adds 0.
 */
static void add_share(double *mean, double value, uint32_t runs)
{
	*mean += value / runs;
}

static void average(const struct table *table, struct table_row *row, uint32_t variant)
{
	struct cell *mean = &row->cells[variant];
	uint32_t runs = table->variants->items[variant].runs;
	mean->counter_values = xcalloc(table->counters.count, sizeof *mean->counter_values);
	double operations = 0;
	EACH_RUN(run, table->variants, variant) {
		const struct cell *cell = &row->run_cells[run];
		if (!cell->present)
			continue;
		mean->present = true;
		for (int column = 0; column < FIXED_COLUMNS; column++)
			add_share(&mean->values[column], cell->values[column], runs);
		for (uint32_t column = 0; column < table->counters.count; column++)
			add_share(&mean->counter_values[column], cell->counter_values[column],
				  runs);
		add_share(&operations, cell->values[COLUMN_GFLOPS] * cell->values[COLUMN_TIME],
			  runs);
	}
	if (runs > 1)
		mean->values[COLUMN_GFLOPS] = operations / mean->values[COLUMN_TIME];
}

void runs_average(struct table *table)
{
	ARRAY_EACH(row, &table->rows)
		for (uint32_t variant = 0; variant < table->variants->count; variant++)
			average(table, row, variant);
}
