// Short threads under the timer engine, which samples only on the kernel's tick.
//
// A thread of 2 ms gets one sample of 4 ms or none. On a CPU of its own that is a fair draw, so
// what the samples of one thread have too much is given to its siblings that have too little.
//
// A thread that must wait for a CPU gets it on a tick, and so is sampled at the same points of its
// work as all its siblings, or never. Nothing can be learnt from such samples, and they are
// withheld: the time goes to `unsampled`. The same holds for a long thread that works in short
// bursts, which shows in its having far too few samples.
#pragma once

#include "base/map.h"
#include "base/tally.h"
#include "finish/unsampled.h"

/** In step with the tick, a thread that lasts this many can misplace a tenth of its time. */
#define SHORT_THREAD_TICKS 10

/** The error of fewer than this many is no more than that of any few samples. */
#define MANY_SHORT_THREADS 8

/** One process's. Zeroed, it is ready for short_threads_begin(). */
struct short_threads {
	uint64_t tick_ns;
	uint64_t period_ns; // as asked for
	bool is_rank;
	bool are_many;
	bool run_has_short_processes;
	bool shared_a_cpu;
	struct map by_routine; // from a start routine to an index of `spares`
	ARRAY(ARRAY(struct spare_time {
		uint32_t address;
		uint64_t weight_ns;
	}))
	spares;
};

/** The length of the kernel's tick where @file was written. */
uint64_t file_tick_ns(const struct raw_file *file);

void short_threads_begin(struct short_threads *threads, const struct raw_file *file,
			 bool run_has_short_processes);
void short_threads_fini(struct short_threads *threads);

bool short_threads_withhold(const struct short_threads *threads, const struct raw_thread *thread);

/**
 * Keep what @split takes off the samples of @thread, which are in @addresses; or fill its gap with
 * what was kept, and make @split say so.
 */
void short_threads_even_out(struct short_threads *threads, const struct raw_thread *thread,
			    struct tally *addresses, struct time_split *split);
