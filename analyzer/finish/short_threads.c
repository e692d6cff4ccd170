#include "finish/short_threads.h"

#include <math.h>

// On an idle machine, being woken costs a short thread less than this share of its CPU time.
#define SHARED_CPU_WAIT_SHARE 0.05

// Beside busy neighbours, a thread that never sleeps got 74 to 95% of the samples that its CPU time
// called for, and one that worked in bursts of 2 ms got 40 to 76%. Chance does not explain such a
// shortfall once this many are due. The ranges meet, so a thread that is known to sleep often must
// get more.
#define DODGING_SAMPLE_SHARE 0.6
#define BURSTS_SAMPLE_SHARE 0.8
#define LEAST_DUE_SAMPLES 25

uint64_t file_tick_ns(const struct raw_file *file)
{
	int64_t tick_ns = raw_fact_number(file, "tick_ns", 0);
	return tick_ns > 0 && tick_ns < LONGEST_TICK_NS ? (uint64_t)tick_ns : LONGEST_TICK_NS;
}

static bool is_short(const struct short_threads *threads, const struct raw_thread *thread)
{
	// A thread that lives as long as its process, as OpenMP's do, is one of few.
	bool is_one_of_many = thread->flags & RAW_THREAD_MAIN
				      ? threads->run_has_short_processes && !threads->is_rank
				      : thread->flags & RAW_THREAD_ENDED;
	return thread->source == RAW_SOURCE_TIMER && is_one_of_many &&
	       thread->cpu_ns < SHORT_THREAD_TICKS * threads->tick_ns;
}

void short_threads_begin(struct short_threads *threads, const struct raw_file *file,
			 bool run_has_short_processes)
{
	short_threads_fini(threads);
	int64_t rate_hz = raw_fact_number(file, "rate_hz", 0);
	*threads = (struct short_threads){
		.tick_ns = file_tick_ns(file),
		.period_ns = rate_hz > 0 ? 1000000000u / (uint64_t)rate_hz : UINT64_MAX,
		.is_rank = raw_fact_number(file, "rank", -1) >= 0,
		.run_has_short_processes = run_has_short_processes,
	};
	uint64_t count = 0;
	double cpu_ns = 0, run_queue_ns = 0;
	ARRAY_EACH(thread, &file->threads) {
		// The thread that starts the others passes its own rhythm on to them.
		run_queue_ns += (double)thread->run_queue_ns;
		if (!is_short(threads, thread))
			continue;
		count++;
		cpu_ns += (double)thread->cpu_ns;
		threads->are_many |= thread->flags & RAW_THREAD_MAIN;
		threads->shared_a_cpu |= !thread->knows_run_queue;
	}
	threads->are_many |= count >= MANY_SHORT_THREADS;
	threads->shared_a_cpu |= run_queue_ns > SHARED_CPU_WAIT_SHARE * cpu_ns;
}

void short_threads_fini(struct short_threads *threads)
{
	ARRAY_EACH(spares, &threads->spares)
		free(spares->items);
	free(threads->spares.items);
	map_fini(&threads->by_routine);
}

/** Whether a long thread works in bursts that begin on a tick and end before the next. */
static bool dodges_ticks(const struct short_threads *threads, const struct raw_thread *thread)
{
	// A rank that yields while it waits misses ticks too, but not in its work.
	if (thread->source != RAW_SOURCE_TIMER || thread->flags & RAW_THREAD_SLOWED ||
	    (threads->is_rank && thread->flags & RAW_THREAD_MAIN) ||
	    (double)thread->run_queue_ns <= SHARED_CPU_WAIT_SHARE * (double)thread->cpu_ns)
		return false;
	// A system call holds the signal up, however many ticks it lasts.
	double open_ns = (double)thread->cpu_ns - (double)thread->early_ns -
			 (double)thread->lost_ns - (double)thread->system_ns;
	double period_ns = fmax((double)threads->tick_ns, (double)threads->period_ns);
	// A slow timer gets all its signals in the end, so their lateness must tell.
	double covered_ns = thread->periods.flat.longest_ns ? (double)thread->periods.covered_ns
							    : (double)thread->samples * period_ns;
	double least_share =
		thread->flags & RAW_THREAD_BURSTS ? BURSTS_SAMPLE_SHARE : DODGING_SAMPLE_SHARE;
	return open_ns >= LEAST_DUE_SAMPLES * period_ns && covered_ns < least_share * open_ns;
}

bool short_threads_withhold(const struct short_threads *threads, const struct raw_thread *thread)
{
	return (threads->are_many && threads->shared_a_cpu && is_short(threads, thread)) ||
	       dodges_ticks(threads, thread);
}

void short_threads_even_out(struct short_threads *threads, const struct raw_thread *thread,
			    struct tally *addresses, struct time_split *split)
{
	if (!threads->are_many || threads->shared_a_cpu || !is_short(threads, thread))
		return;
	uint32_t *index = map_at(&threads->by_routine, thread->start_routine);
	if (*index == NONE)
		*index = threads->spares.count;
	ARRAY_EXTEND(&threads->spares, (size_t)*index + 1);
	__auto_type spares = &threads->spares.items[*index];
	if (split->scale < 1) {
		ARRAY_EACH(address, &addresses->touched) {
			double spare_ns = (double)addresses->sums[*address] * (1 - split->scale);
			ARRAY_PUSH(spares, (struct spare_time){*address, (uint64_t)spare_ns});
		}
		return;
	}
	for (uint64_t *gap_ns = &split->gap_ns[GAP_SHORT_THREAD]; *gap_ns && spares->count;) {
		struct spare_time *spare = &spares->items[spares->count - 1];
		uint64_t given_ns = spare->weight_ns < *gap_ns ? spare->weight_ns : *gap_ns;
		tally_add(addresses, spare->address, given_ns);
		*gap_ns -= given_ns;
		spare->weight_ns -= given_ns;
		spares->count -= !spare->weight_ns;
	}
}
