#include "measures/heat.h"

#include "measures/rowtimes.h"

#include <math.h>

#define FINE_BINS 4096
#define COARSE_BINS 256
#define LEAST_BINS 16
#define MAX_ACROSS 256
#define MAX_DOWN 129
#define MAP_COST 16 // what a map takes beside its bins, counted in bins

/** The processes that have workers, in the order of their ranks. */
struct lineup {
	struct thread_list thread_list;
	index_list processes;
	uint32_t *places; // by process
	uint32_t threads; // the most of any
};

static void lineup_fini(struct lineup *lineup)
{
	thread_list_fini(&lineup->thread_list);
	free(lineup->processes.items);
	free(lineup->places);
}

static int compare_ranks(const void *a, const void *b, void *argument)
{
	const struct thread_list *thread_list = argument;
	uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
	return ORDER(map_pair(thread_list->processes.items[left].rank, left),
		     map_pair(thread_list->processes.items[right].rank, right));
}

static void line_up(struct lineup *lineup)
{
	lineup->places = xcalloc(lineup->thread_list.processes.count, sizeof *lineup->places);
	ARRAY_EACH(thread, &lineup->thread_list.threads) {
		if (thread->number == NONE)
			continue;
		if (!lineup->places[thread->process]++)
			ARRAY_PUSH(&lineup->processes, thread->process);
		if (thread->number >= lineup->threads)
			lineup->threads = thread->number + 1;
	}
	if (lineup->processes.count)
		qsort_r(lineup->processes.items, lineup->processes.count, sizeof(uint32_t),
			compare_ranks, &lineup->thread_list);
	for (uint32_t place = 0; place < lineup->processes.count; place++)
		lineup->places[lineup->processes.items[place]] = place;
}

static char *describe_ranks(const struct lineup *lineup, uint32_t first, uint32_t last)
{
	const struct thread_list *thread_list = &lineup->thread_list;
	const struct listed_process
		*from = &thread_list->processes.items[lineup->processes.items[first]],
		*to = &thread_list->processes.items[lineup->processes.items[last]];
	bool ranked = to->rank != NONE;
	uint32_t low = ranked ? from->rank : lineup->processes.items[first],
		 high = ranked ? to->rank : lineup->processes.items[last];
	struct buffer text = {0};
	if (low == high)
		buffer_format(&text, "%s %u", ranked ? "rank" : "process", low);
	else
		buffer_format(&text, "%s %u–%u", ranked ? "ranks" : "processes", low, high);
	if (first == last && thread_list->hosts.count > 1)
		buffer_format(&text, " on %s", thread_list->hosts.items[from->host].name);
	return buffer_take(&text);
}

static uint32_t last_of(uint32_t first, uint32_t step, uint32_t count)
{
	return (first + step < count ? first + step : count) - 1;
}

static void grid_init(struct heat_grid *grid, const struct lineup *lineup, double bins)
{
	uint32_t ranks = lineup->processes.count, threads = lineup->threads;
	// Four times as wide as tall, unless one side needs less.
	double across = fmin(fmin(ranks, MAX_ACROSS), floor(bins / fmin(threads, sqrt(bins / 4))));
	double down = fmin(MAX_DOWN, floor(bins / across));
	grid->rank_step = (uint32_t)ceil(ranks / across);
	grid->thread_step = threads <= down ? 1 : (uint32_t)ceil((threads - 1) / down);
	for (uint32_t first = 0; first < ranks; first += grid->rank_step)
		ARRAY_PUSH(&grid->across,
			   describe_ranks(lineup, first, last_of(first, grid->rank_step, ranks)));
	ARRAY_PUSH(&grid->down, xstrdup("thread 0"));
	for (uint32_t first = 1; first < threads; first += grid->thread_step) {
		uint32_t last = last_of(first, grid->thread_step, threads);
		ARRAY_PUSH(&grid->down, first == last ? xformat("thread %u", first)
						      : xformat("threads %u–%u", first, last));
	}
	grid->workers = xcalloc(heat_bins(grid), sizeof *grid->workers);
}

static void grid_fini(struct heat_grid *grid)
{
	string_list_fini(&grid->across);
	string_list_fini(&grid->down);
	free(grid->workers);
}

static size_t labels_cost(const struct heat_grid *grid)
{
	size_t bytes = 0;
	ARRAY_EACH(label, &grid->across)
		bytes += strlen(*label);
	return bytes / HEAT_BIN_BYTES + grid->across.count + (size_t)grid->down.count * MAP_COST;
}

/** The fine grid may take half of @budget, and whatever the coarse one leaves. */
static void plan_maps(struct heat *heat, size_t wanted, size_t budget)
{
	size_t fine = heat_bins(&heat->fine) + MAP_COST,
	       coarse = heat_bins(&heat->coarse) + MAP_COST;
	size_t spent = labels_cost(&heat->fine) + labels_cost(&heat->coarse);
	while (heat->maps.count < wanted && spent < budget) {
		size_t rest = (wanted - heat->maps.count - 1) * coarse;
		bool has_room = spent + fine <= budget / 2 || spent + fine + rest <= budget;
		const struct heat_grid *grid = has_room ? &heat->fine : &heat->coarse;
		ARRAY_PUSH(&heat->maps,
			   (struct heat_map){grid, xcalloc(heat_bins(grid), sizeof(double))});
		spent += has_room ? fine : coarse;
	}
}

struct filling {
	struct heat *heat;
	const struct lineup *lineup;
	uint32_t *map_of_row; // by its number; 0 for none
};

static size_t count_in_bin(struct heat_grid *grid, uint32_t place, uint32_t thread)
{
	size_t down = thread ? 1 + (thread - 1) / grid->thread_step : 0;
	size_t bin = down * grid->across.count + place / grid->rank_step;
	grid->workers[bin]++;
	return bin;
}

static void add_thread(const struct listed_thread *thread, const struct tally *rows, void *argument)
{
	struct filling *filling = argument;
	struct heat *heat = filling->heat;
	if (thread->number == NONE)
		return;
	uint32_t place = filling->lineup->places[thread->process];
	size_t fine = count_in_bin(&heat->fine, place, thread->number),
	       coarse = count_in_bin(&heat->coarse, place, thread->number);
	ARRAY_EACH(row, &rows->touched) {
		double seconds = (double)rows->sums[*row] * 1e-9;
		struct heat_map *map = &heat->maps.items[filling->map_of_row[*row]];
		if (map != heat->maps.items)
			map->mean_s[map->grid == &heat->fine ? fine : coarse] += seconds;
	}
	// The sum of all rows would say nothing, since a thread that waits by spinning has as much.
	heat->maps.items->mean_s[heat->maps.items->grid == &heat->fine ? fine : coarse] +=
		(double)thread->useful_ns * 1e-9;
}

struct error *heat_build(struct heat *heat, const struct table *table, const index_list *rows,
			 uint32_t variant, size_t budget)
{
	const double fine_maps = 32;
	uint32_t run = table->variants->items[variant].first_run;
	AUTO(lineup_fini) struct lineup lineup = {0};
	TRY(thread_list_load(&lineup.thread_list, table->variants->runs.items[run].path));
	line_up(&lineup);
	if (!lineup.threads)
		return NULL;
	double bins = fmax(LEAST_BINS, fmin(FINE_BINS, (double)budget / fine_maps));
	grid_init(&heat->fine, &lineup, bins);
	grid_init(&heat->coarse, &lineup, fmin(bins, COARSE_BINS));
	plan_maps(heat, (size_t)rows->count + 1, budget);
	if (!heat->maps.count)
		return NULL;

	AUTO_FREE uint32_t *map_of_row = xcalloc(table->rows.count, sizeof *map_of_row);
	for (uint32_t map = 1; map < heat->maps.count; map++)
		map_of_row[rows->items[map - 1]] = map;
	TRY(row_times_visit(table, run, &lineup.thread_list, add_thread,
			    &(struct filling){heat, &lineup, map_of_row}));
	ARRAY_EACH(map, &heat->maps)
		for (size_t bin = 0; bin < heat_bins(map->grid); bin++)
			map->mean_s[bin] = map->grid->workers[bin]
						   ? map->mean_s[bin] / map->grid->workers[bin]
						   : NAN;
	return NULL;
}

void heat_fini(struct heat *heat)
{
	grid_fini(&heat->fine);
	grid_fini(&heat->coarse);
	ARRAY_EACH(map, &heat->maps)
		free(map->mean_s);
	free(heat->maps.items);
}
