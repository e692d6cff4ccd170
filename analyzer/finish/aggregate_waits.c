// Adding up the time that threads spent off their CPUs.

#include "blocking_calls.h"
#include "finish/aggregate_state.h"
#include "profile/launches.h"

#include <math.h>

/** The kernel's figure runs on through pauses, so it is cut in proportion to the time measured. */
uint64_t thread_waited_ns(const struct raw_file *file, const struct raw_thread *raw)
{
	if (!raw->knows_run_queue)
		return UNKNOWN;
	if (!raw->paused_ns)
		return raw->run_queue_ns;
	double life_ns = (double)raw->end_ns - (double)raw_fact_number(file, "start_ns", 0);
	double measured_ns = life_ns - (double)raw->paused_ns;
	return measured_ns > 0 ? (uint64_t)((double)raw->run_queue_ns * (measured_ns / life_ns))
			       : 0;
}

static uint64_t location_of_call(enum blocking_call call)
{
	return raw_location(RAW_MODULE_MARK, RAW_MARK_FIRST_CALL + call);
}

static uint64_t location_of_node(const struct raw_dictionary *dictionary, uint32_t node)
{
	return dictionary->locations.items[dictionary->nodes.items[node].location];
}

static bool is_in_standstill(const struct raw_dictionary *dictionary, uint32_t node)
{
	while (dictionary->nodes.items[node].parent != NONE)
		node = dictionary->nodes.items[node].parent;
	return location_of_node(dictionary, node) == location_of_call(CALL_standstill);
}

static enum wait_target target_of(const struct raw_dictionary *dictionary, uint32_t node)
{
	uint64_t call = location_of_node(dictionary, node) - location_of_call(0);
	return call < BLOCKING_CALL_COUNT && blocking_call_waits_in_job((enum blocking_call)call)
		       ? WAIT_IN_JOB
		       : WAIT_OUTSIDE;
}

static struct error *sum_waits(struct aggregator *aggregator, const struct raw_thread *thread,
			       double *total_ns)
{
	ARRAY_EACH(chunk, &thread->chunks) {
		if (chunk->content != RAW_HOLDS_BLOCKED)
			continue;
		TRY(raw_file_read_samples(aggregator->file, chunk, &aggregator->samples));
		ARRAY_EACH(leaf, &aggregator->samples.leaves)
			*total_ns += (double)leaf->weight_ns;
	}
	return NULL;
}

/** Add each wait of @thread times @scale, or times @still_scale if the process stood still. */
static struct error *add_waits(struct aggregator *aggregator, const struct raw_thread *thread,
			       double scale, double still_scale)
{
	double still_ns = 0;
	ARRAY_EACH(chunk, &thread->chunks) {
		if (chunk->content != RAW_HOLDS_BLOCKED)
			continue;
		TRY(aggregator_read_samples(aggregator, chunk));
		const struct raw_dictionary *dictionary = aggregator->samples.dictionary;
		ARRAY_EACH(leaf, &aggregator->samples.leaves) {
			uint32_t node = aggregator_path(aggregator, &aggregator->waits, leaf->node);
			double weight_ns = (double)leaf->weight_ns;
			if (is_in_standstill(dictionary, leaf->node)) {
				standstill_add(&aggregator->standstill, node,
					       target_of(dictionary, leaf->node),
					       weight_ns * still_scale);
				still_ns += weight_ns * still_scale;
			} else {
				aggregator->waits.nodes.items[node].self_ns +=
					(uint64_t)(weight_ns * scale);
			}
		}
	}
	aggregator->standstill.length_ns = fmax(aggregator->standstill.length_ns, still_ns);
	return NULL;
}

static void add_barrier_wait(struct aggregator *aggregator, double wait_ns)
{
	if (!(wait_ns >= 1))
		return;
	uint32_t node =
		paths_step(&aggregator->waits, NONE, (uint32_t)aggregator->table.sizes.barrier);
	aggregator->waits.nodes.items[node].self_ns += (uint64_t)wait_ns;
}

/**
 * The collector cannot tell a wait from the wait for a CPU that follows it, so that is cut off
 * here. libgomp sleeps by its own system calls, so what a team's threads have left over is in
 * barriers.
 */
struct error *aggregator_add_worker_waits(struct aggregator *aggregator,
					  const struct raw_thread *thread)
{
	if (!raw_fact_number(aggregator->file, "waits", 0))
		return NULL;
	width_add_worker(&aggregator->standstill.width, thread->start_ns,
			 worker_handover_ns(aggregator->role, thread->start_ns, thread->end_ns),
			 thread->affinity.items, thread->affinity.count);
	uint64_t no_cpu_ns = thread_waited_ns(aggregator->file, thread);
	double life_ns = (double)thread->end_ns - (double)thread->start_ns;
	double runnable_ns =
		(double)thread->cpu_ns + (no_cpu_ns == UNKNOWN ? 0 : (double)no_cpu_ns);
	double blocked_ns = fmax(life_ns - runnable_ns, 0), named_ns = 0;
	TRY(sum_waits(aggregator, thread, &named_ns));
	double unnamed_ns = blocked_ns - named_ns - (double)thread->paused_ns;
	if (aggregator->role == ROLE_MAIN)
		aggregator->main_unnamed_ns = unnamed_ns;
	if (aggregator->role == ROLE_OPENMP) {
		add_barrier_wait(aggregator, unnamed_ns);
		aggregator->team_busy_ns = fmax(aggregator->team_busy_ns, runnable_ns + named_ns);
	}
	if (!(named_ns > 0))
		return NULL;
	double scale = fmin(blocked_ns / named_ns, 1);
	return add_waits(aggregator, thread, scale, scale);
}

bool aggregator_stands_for_idle_run(const struct aggregator *aggregator,
				    const struct raw_thread *thread)
{
	bool has_waits = false;
	ARRAY_EACH(chunk, &thread->chunks)
		has_waits |= chunk->content == RAW_HOLDS_BLOCKED;
	uint64_t longest_ns = aggregator->table.sizes.longest_thread_ns;
	return has_waits && thread->cpu_ns == longest_ns &&
	       thread_is_worker(aggregator->role, thread->cpu_ns, longest_ns);
}

/**
 * A main thread without samples has no part in the width. But where it has workers, it still holds
 * them up whenever the process stands still.
 */
struct error *aggregator_add_unsampled_waits(struct aggregator *aggregator,
					     const struct raw_thread *thread)
{
	if (aggregator_stands_for_idle_run(aggregator, thread))
		return aggregator_add_worker_waits(aggregator, thread);
	if (aggregator->role != ROLE_MAIN)
		return NULL;
	bool has_workers = false;
	ARRAY_EACH(other, &aggregator->file->threads)
		has_workers |= other->samples ||
			       other->cpu_ns == aggregator->table.sizes.longest_thread_ns;
	return has_workers ? add_waits(aggregator, thread, 0, 1) : NULL;
}

void aggregator_add_main_waits(struct aggregator *aggregator)
{
	add_barrier_wait(aggregator, fmin(aggregator->main_unnamed_ns, aggregator->team_busy_ns));
	standstill_share(&aggregator->standstill, &aggregator->waits);
	standstill_fini(&aggregator->standstill);
}
