// The POP metrics, in their multiplicative form for MPI+OpenMP. docs/views.md defines each.

#include "measures/run_metrics.h"
#include "profile/launches.h"

#include <math.h>

// Serial code is told from parallel only if this share of the paths is complete.
#define LEAST_COMPLETE 0.95

static double stretch_ns(const struct listed_process *process)
{
	return (isnan(process->finalize_start_ns) ? (double)process->end_ns
						  : process->finalize_start_ns) -
	       (isnan(process->init_end_ns) ? (double)process->start_ns : process->init_end_ns) -
	       (double)process->mpi_paused_ns;
}

/**
 * A launch's ranks leave MPI_Init together, so one that was seen there speaks for those that were
 * not. The longest host's launches add up to the elapsed time.
 */
static double elapsed_ns(const struct thread_list *thread_list)
{
	const struct listed_process *processes = thread_list->processes.items;
	AUTO_ARRAY lifetime_list lifetimes = {0};
	for (uint32_t i = 0; i < thread_list->processes.count; i++)
		ARRAY_PUSH(&lifetimes, (struct lifetime){.process = i,
							 .host = processes[i].host,
							 .start_ns = processes[i].start_ns,
							 .end_ns = processes[i].end_ns});
	AUTO_FREE double *host_ns = xcalloc(thread_list->hosts.count, sizeof *host_ns);
	double longest_ns = 0;
	for (struct host_launch launch = {0}; host_launch_next(&launch, &lifetimes);) {
		double begin_ns = NAN, end_ns = NAN, paused_ns = NAN;
		for (const struct lifetime *life = launch.first; life < launch.end; life++) {
			begin_ns = fmin(begin_ns, processes[life->process].init_end_ns);
			end_ns = fmax(end_ns, processes[life->process].finalize_start_ns);
			paused_ns = fmin(paused_ns, (double)processes[life->process].mpi_paused_ns);
		}
		host_ns[launch.first->host] +=
			(isnan(end_ns) ? (double)launch.end_ns : end_ns) -
			(isnan(begin_ns) ? (double)launch.first->start_ns : begin_ns) - paused_ns;
		longest_ns = fmax(longest_ns, host_ns[launch.first->host]);
	}
	return longest_ns;
}

/** One rank's lanes. */
struct rank_sums {
	double lanes;
	double useful_ns;
	double max_useful_ns;
	double max_runnable_ns; // useful time, with its share of the wait for a CPU
	double max_waited_ns;
	double mpi_ns; // of the lane with most
	// These are of the lanes in OpenMP teams.
	double teams;
	double team_lanes;
	double serial_ns;
	double region_ns;
	double max_region_ns;
};

static const struct lane *sum_rank(const struct lane *lane, const struct lane *end,
				   struct rank_sums *rank)
{
	*rank = (struct rank_sums){0};
	do {
		double useful_ns = (double)lane->useful_ns,
		       run_queue_ns = (double)lane->run_queue_ns;
		rank->lanes++;
		rank->useful_ns += useful_ns;
		rank->max_useful_ns = fmax(rank->max_useful_ns, useful_ns);
		rank->max_runnable_ns =
			fmax(rank->max_runnable_ns,
			     useful_ns * (1 + run_queue_ns / fmax((double)lane->cpu_ns, 1)));
		rank->max_waited_ns = fmax(rank->max_waited_ns, run_queue_ns);
		rank->mpi_ns = fmax(rank->mpi_ns, (double)lane->mpi_ns);
		if (!lane->in_team)
			continue;
		rank->teams += lane->leads_team;
		rank->team_lanes++;
		rank->serial_ns += (double)lane->serial_ns;
		rank->region_ns += useful_ns - (double)lane->serial_ns;
		rank->max_region_ns =
			fmax(rank->max_region_ns, useful_ns - (double)lane->serial_ns);
	} while (++lane < end && !lane->first_of_rank);
	return lane;
}

/** Sums are weighted by lanes, so that the parts multiply to the whole. */
struct run_sums {
	double ranks;
	double useful_ns, max_useful_ns;
	double outside_ns, max_outside_ns; // of MPI
	double work_ns, least_mpi_ns;
	double max_runnable_ns, max_runnable_outside_ns, max_waited_ns;
	bool has_threads;         // some rank has several lanes
	double teams, team_lanes; // of the ranks that are one OpenMP team
	double serial_ns, max_serial_ns;
	double region_ns, region_span_ns;
	uint32_t busiest;
};

static struct run_sums sum_run(const struct thread_list *thread_list, const lane_list *lanes,
			       double whole_ns)
{
	// How long each rank was between the two calls, which for an early one is not the whole.
	AUTO_MAP struct map by_rank = {0};
	AUTO_FREE double *own_ns = xcalloc(thread_list->processes.count, sizeof *own_ns);
	for (uint32_t index = 0; index < thread_list->processes.count; index++) {
		const struct listed_process *process = &thread_list->processes.items[index];
		uint32_t *first = map_at(&by_rank, process->rank);
		*first = *first == NONE ? index : *first;
		own_ns[*first] += stretch_ns(process);
	}

	struct run_sums run = {.least_mpi_ns = INFINITY, .busiest = lanes->items[0].process};
	for (const struct lane *lane = lanes->items, *end = lane + lanes->count; lane < end;) {
		uint32_t process = lane->process;
		struct rank_sums rank;
		lane = sum_rank(lane, end, &rank);
		double span_ns =
			fmin(own_ns[map_get(&by_rank, thread_list->processes.items[process].rank)],
			     whole_ns);
		double outside_ns = rank.lanes > 1 ? fmax(span_ns - rank.mpi_ns, rank.max_useful_ns)
						   : rank.useful_ns;
		if (rank.max_useful_ns > run.max_useful_ns)
			run.busiest = process;
		run.ranks++;
		run.useful_ns += rank.useful_ns;
		run.max_useful_ns = fmax(run.max_useful_ns, rank.max_useful_ns);
		run.outside_ns += rank.lanes * outside_ns;
		run.max_outside_ns = fmax(run.max_outside_ns, outside_ns);
		run.work_ns += rank.max_useful_ns;
		run.least_mpi_ns = fmin(run.least_mpi_ns, rank.mpi_ns);
		run.max_runnable_ns = fmax(run.max_runnable_ns, rank.max_runnable_ns);
		run.max_runnable_outside_ns =
			fmax(run.max_runnable_outside_ns,
			     rank.lanes > 1 ? outside_ns : rank.max_runnable_ns);
		run.max_waited_ns = fmax(run.max_waited_ns, rank.max_waited_ns);
		run.has_threads |= rank.lanes > 1;
		// Two programs that run side by side do not wait for each other.
		if (rank.teams != 1 || rank.team_lanes == 1)
			continue;
		run.teams++;
		run.team_lanes += rank.team_lanes;
		run.serial_ns += rank.team_lanes * rank.serial_ns;
		run.max_serial_ns = fmax(run.max_serial_ns, rank.serial_ns);
		run.region_ns += rank.region_ns;
		run.region_span_ns += rank.team_lanes * rank.max_region_ns;
	}
	return run;
}

static bool lacks_ranks(const struct thread_list *thread_list, const struct run_sums *run)
{
	ARRAY_EACH(process, &thread_list->processes)
		if ((double)process->size > run->ranks)
			return true;
	return false;
}

static void measure_teams(struct run_metrics *metrics, const struct run_sums *run, double whole_ns)
{
	double *measures = metrics->measures;
	measures[MEASURE_OPENMP_LOAD_BALANCE] =
		run->region_span_ns > 0 ? run->region_ns / run->region_span_ns : NAN;
	measures[MEASURE_SERIAL_SHARE] = run->serial_ns / run->team_lanes / whole_ns;
	measures[MEASURE_MAX_SERIAL] = run->max_serial_ns / 1e9;
	measures[MEASURE_IDLE_IN_SERIAL] = 1 - run->teams / run->team_lanes;
	measures[MEASURE_REGION_WAIT] =
		(run->region_span_ns - run->region_ns) / run->team_lanes / 1e9;
}

void pop_measure(struct run_metrics *metrics, const struct thread_list *thread_list,
		 const lane_list *lanes, const struct profile_summary *summary)
{
	double whole_ns = fmin(elapsed_ns(thread_list), (double)summary->wall_ns);
	struct run_sums run = sum_run(thread_list, lanes, whole_ns);
	if (!(run.max_useful_ns > 0))
		return;
	// Sampling may put the busiest thread a period over.
	whole_ns = fmax(whole_ns, run.max_outside_ns);
	double mean_ns = run.useful_ns / lanes->count,
	       mean_outside_ns = run.outside_ns / lanes->count,
	       runnable_ns = fmin(run.max_runnable_ns, whole_ns);

	double *measures = metrics->measures;
	measures[MEASURE_PARALLEL] = mean_ns / whole_ns;
	if (summary->run_queue_ns != UNKNOWN)
		measures[MEASURE_CPU_AVAILABILITY] = run.max_useful_ns / runnable_ns;
	measures[MEASURE_ELAPSED] = whole_ns / 1e9;
	measures[MEASURE_MEAN_USEFUL] = mean_ns / 1e9;
	measures[MEASURE_MAX_USEFUL] = run.max_useful_ns / 1e9;
	measures[MEASURE_LANES] = lanes->count;
	measures[MEASURE_MAX_WAIT] = run.max_waited_ns / 1e9;

	// A rank that was not measured may be the one that the others wait for.
	metrics->lacks_ranks = lacks_ranks(thread_list, &run);
	if (!metrics->lacks_ranks) {
		measures[MEASURE_LOAD_BALANCE] = mean_ns / run.max_useful_ns;
		measures[MEASURE_COMMUNICATION] = runnable_ns / whole_ns;
	}
	bool has_mpi = thread_list->processes.items[run.busiest].rank != NONE;
	if (has_mpi)
		measures[MEASURE_MPI_PARALLEL] = mean_outside_ns / whole_ns;
	if (has_mpi && !metrics->lacks_ranks) {
		measures[MEASURE_MPI_LOAD_BALANCE] = mean_outside_ns / run.max_outside_ns;
		measures[MEASURE_MPI_COMMUNICATION] =
			fmin(run.max_runnable_outside_ns / whole_ns, 1);
		measures[MEASURE_MEAN_RANK_WORK] = run.work_ns / run.ranks / 1e9;
		measures[MEASURE_MAX_RANK_WORK] = run.max_useful_ns / 1e9;
		measures[MEASURE_LEAST_MPI] = run.least_mpi_ns / 1e9;
		metrics->busiest_rank = thread_list_describe(thread_list, run.busiest, NONE);
	}
	if (run.has_threads)
		measures[MEASURE_OPENMP_PARALLEL] =
			mean_ns / (has_mpi ? mean_outside_ns : whole_ns);
	metrics->lacks_paths = run.teams > 0 && (double)summary->complete_path_ns <
							LEAST_COMPLETE * (double)summary->path_ns;
	if (run.teams > 0 && summary->path_ns && !metrics->lacks_paths)
		measure_teams(metrics, &run, whole_ns);
}
