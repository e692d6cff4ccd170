#include "measures/imbalance.h"

#include "measures/rowtimes.h"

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

struct thread_sums {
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
	return (struct level){.rows = tally_new(rows), .peaks = xcalloc(rows, sizeof(struct peak))};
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

static void sums_fini(struct thread_sums *sums)
{
	tally_fini(&sums->ranks.rows);
	tally_fini(&sums->hosts.rows);
	free(sums->ranks.peaks);
	free(sums->hosts.peaks);
	free(sums->rows);
}

static void add_thread(const struct listed_thread *thread, const struct tally *rows, void *argument)
{
	struct thread_sums *sums = argument;
	if (thread->number == NONE)
		return;
	sums->workers++;
	level_add(&sums->ranks, thread->process, rows);
	level_add(&sums->hosts, sums->thread_list->processes.items[thread->process].host, rows);
	ARRAY_EACH(row, &rows->touched) {
		struct over_threads *own = &sums->rows[*row];
		double time_ns = (double)rows->sums[*row];
		own->sum_ns += time_ns;
		own->min_ns = !own->workers++ || time_ns < own->min_ns ? time_ns : own->min_ns;
		if (time_ns > own->max_ns) {
			own->max_ns = time_ns;
			own->slowest = thread;
		}
	}
}

/** Add one of a variant's @runs to @imbalance, which is that of the row with the number @row. */
static void add_to_row(struct imbalance *imbalance, struct interner *strings,
		       const struct thread_sums *sums, uint32_t row, uint32_t runs)
{
	const struct thread_list *thread_list = sums->thread_list;
	const struct over_threads *own = &sums->rows[row];
	if (!imbalance->slowest) {
		imbalance->slowest = intern_owned(
			strings, thread_list_describe(thread_list, own->slowest->process,
						      own->slowest->number));
		imbalance->slowest_rank =
			thread_list->processes.items[sums->ranks.peaks[row].group].rank;
		imbalance->slowest_host = intern(
			strings, thread_list->hosts.items[sums->hosts.peaks[row].group].name);
	}
	imbalance->min_s += own->workers < sums->workers ? 0 : own->min_ns / 1e9 / runs;
	imbalance->mean_s += own->sum_ns / 1e9 / sums->workers / runs;
	imbalance->max_s += own->max_ns / 1e9 / runs;
	imbalance->max_rank_s += sums->ranks.peaks[row].worker_ns / 1e9 / runs;
	imbalance->max_host_s += sums->hosts.peaks[row].worker_ns / 1e9 / runs;
}

static struct error *add_run(struct imbalance *imbalances, struct interner *strings,
			     const struct table *table, uint32_t run, uint32_t runs)
{
	AUTO(thread_list_fini) struct thread_list thread_list = {0};
	TRY(thread_list_load(&thread_list, table->variants->runs.items[run].path));
	uint32_t rows = table->rows.count;
	AUTO(sums_fini)
	struct thread_sums sums = {.thread_list = &thread_list,
				   .ranks = level_new(rows),
				   .hosts = level_new(rows),
				   .rows = xcalloc(rows, sizeof(struct over_threads))};
	TRY(row_times_visit(table, run, &thread_list, add_thread, &sums));
	level_close_group(&sums.ranks);
	level_close_group(&sums.hosts);
	for (uint32_t row = 0; row < rows; row++)
		if (sums.rows[row].slowest)
			add_to_row(&imbalances[row], strings, &sums, row, runs);
	return NULL;
}

struct error *imbalances_load(struct imbalance *imbalances, struct interner *strings,
			      const struct table *table, uint32_t variant)
{
	EACH_RUN(run, table->variants, variant)
		TRY(add_run(imbalances, strings, table, run, table->variants->items[variant].runs));
	return NULL;
}
