#include "measures/run_metrics.h"

#include "profile/launches.h"

#include <math.h>

void run_metrics_fini(struct run_metrics *metrics)
{
	free(metrics->is_useful);
	free(metrics->busiest_rank);
	free(metrics->binding.text);
	free(metrics->binding.sharing);
}

struct seat {
	uint32_t rank;
	const struct listed_thread *thread;
};

static int compare_seats(const void *a, const void *b)
{
	const struct seat *left = a, *right = b;
	int order = ORDER(left->rank, right->rank);
	if (!order)
		order = ORDER(left->thread->start_ns, right->thread->start_ns);
	return order ? order : ORDER(left->thread, right->thread);
}

static void lane_add(struct lane *lane, const struct thread_list *thread_list,
		     const struct listed_thread *thread)
{
	if (thread->cpu_ns >= lane->busiest_ns) {
		lane->busiest_ns = thread->cpu_ns;
		lane->process = thread->process;
		lane->affinity = thread->affinity;
	}
	bool in_team = thread->role != ROLE_OTHER &&
		       thread_list->processes.items[thread->process].has_team;
	lane->in_team |= in_team;
	lane->leads_team |= in_team && thread->role == ROLE_MAIN;
	lane->cpu_ns += thread->cpu_ns;
	lane->useful_ns += thread->useful_ns;
	lane->serial_ns += in_team ? thread->serial_ns : 0;
	lane->mpi_ns += thread->mpi_ns;
	lane->run_queue_ns += thread->run_queue_ns;
}

static void seat_threads(const struct thread_list *thread_list, lane_list *lanes)
{
	AUTO_ARRAY ARRAY(struct seat) seats = {0};
	ARRAY_EACH(thread, &thread_list->threads)
		if (thread->number != NONE)
			ARRAY_PUSH(&seats,
				   (struct seat){thread_list->processes.items[thread->process].rank,
						 thread});
	ARRAY_SORT(&seats, compare_seats);

	uint32_t first = 0;                   // of this rank
	uint64_t soonest_end_ns = UINT64_MAX; // no later than any of its lanes'
	ARRAY_EACH(seat, &seats) {
		if (seat > seats.items && seat->rank != seat[-1].rank) {
			first = lanes->count;
			soonest_end_ns = UINT64_MAX;
		}
		uint32_t lane = soonest_end_ns <= seat->thread->start_ns ? first : lanes->count;
		while (lane < lanes->count && lanes->items[lane].end_ns > seat->thread->start_ns)
			lane++;
		if (lane == lanes->count)
			ARRAY_PUSH(lanes, (struct lane){.first_of_rank = lane == first});
		const struct listed_thread *thread = seat->thread;
		lane_add(&lanes->items[lane], thread_list, thread);
		uint64_t end_ns =
			worker_handover_ns(thread->role, thread->start_ns, thread->end_ns);
		lanes->items[lane].end_ns = end_ns;
		lanes->items[lane].main = thread->role == ROLE_MAIN ? thread : NULL;
		if (end_ns < soonest_end_ns)
			soonest_end_ns = end_ns;
	}
}

static double runnable_ns(const struct lane *lane)
{
	return (double)lane->cpu_ns + (double)lane->run_queue_ns;
}

/**
 * Merge the lane of a main thread into the busiest of its process's other lanes, if the two can
 * have run one after the other in the main thread's life. They did not if they are a team.
 */
static void merge_turn_takers(const struct thread_list *thread_list, lane_list *lanes)
{
	const double slack = 1.03;
	AUTO_MAP struct map busiest = {0}; // by process
	for (uint32_t index = 0; index < lanes->count; index++) {
		const struct lane *lane = &lanes->items[index];
		uint32_t *best = lane->main ? NULL : map_at(&busiest, lane->process);
		if (best && (*best == NONE || lane->cpu_ns > lanes->items[*best].cpu_ns))
			*best = index;
	}
	ARRAY_EACH(lane, lanes) {
		uint32_t index = lane->main ? map_get(&busiest, lane->main->process) : NONE;
		if (index == NONE || thread_list->processes.items[lane->main->process].has_team)
			continue;
		struct lane *other = &lanes->items[index];
		if ((double)lane->main->cpu_ns + runnable_ns(other) >
		    slack * (double)(lane->main->end_ns - lane->main->start_ns))
			continue;
		lane->cpu_ns += other->cpu_ns;
		lane->useful_ns += other->useful_ns;
		lane->mpi_ns += other->mpi_ns;
		lane->run_queue_ns += other->run_queue_ns;
		if (other->busiest_ns > lane->busiest_ns)
			lane->affinity = other->affinity;
		other->process = NONE;
	}
	uint32_t kept = 0;
	bool opens_rank = false;
	ARRAY_EACH(lane, lanes) {
		opens_rank |= lane->first_of_rank;
		if (lane->process == NONE)
			continue;
		lanes->items[kept] = *lane;
		lanes->items[kept++].first_of_rank = opens_rank;
		opens_rank = false;
	}
	lanes->count = kept;
}

struct error *run_metrics_init(struct run_metrics *metrics, const struct run *run)
{
	const struct profile *profile = &run->profile;
	for (int measure = 0; measure < MEASURES; measure++)
		metrics->measures[measure] = NAN;
	for (uint32_t line = 0; line < run->lines.count; line++)
		metrics->category_s[frame_category(profile, line)] +=
			fmax(run->lines.items[line].values[COLUMN_TIME], 0);
	if (run->imported)
		return NULL;

	AUTO(thread_list_fini) struct thread_list thread_list = {0};
	TRY(thread_list_load(&thread_list, run->path));
	for (int category = 0; category < CATEGORIES; category++)
		metrics->category_s[category] =
			thread_list.category_ns[category] / 1e9 / (double)profile->summary.width;
	AUTO_ARRAY lane_list lanes = {0};
	seat_threads(&thread_list, &lanes);
	merge_turn_takers(&thread_list, &lanes);
	if (!lanes.count)
		return NULL;
	pop_measure(metrics, &thread_list, &lanes, &profile->summary);
	ARRAY_EACH(lane, &lanes)
		metrics->measures[MEASURE_MAX_BUSY] =
			fmax(metrics->measures[MEASURE_MAX_BUSY], runnable_ns(lane) / 1e9);
	metrics->binding = binding_of(&thread_list, &lanes);
	return NULL;
}
