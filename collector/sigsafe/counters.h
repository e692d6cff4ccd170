// Counting a thread's events by function. Each event writes instruction addresses to a ring of its
// own, on its own overflow: read at time samples, its count would be smeared over whatever ran in
// between.
#pragma once

#include "events.h"
#include "sigsafe/chunks.h"
#include "sigsafe/modules.h"
#include "sigsafe/ring.h"

/** On a hybrid processor, each kind of core has a PMU. */
#define COUNTERS_MAX_PMUS 3

struct counter_plan {
	struct events events;
	uint32_t pmu_count;                    // 0 unless the processor is hybrid
	uint32_t pmu_types[COUNTERS_MAX_PMUS]; // the main one first
	uint8_t main_cpus[RAW_MAX_CPUS / 8];
};

/** The plan is filled in before any thread starts. */
extern struct counter_plan counter_plan;

struct counters {
	struct counter {
		struct ring ring;
		uint64_t period;
		struct ring retired; // the previous ring, until its loss has been reported
		uint64_t retired_period;
		bool closed_owing;
		uint64_t enabled_ns; // summed over the counter's previous rings
		uint64_t running_ns;
	} items[RAW_MAX_EVENTS][COUNTERS_MAX_PMUS];
	struct thread_event_totals totals;
};

// Without events, these do nothing. Whoever calls them holds the sampler's lock.

/**
 * Start counting for the calling thread, which has signals blocked. Only a thread that @has_ticks
 * can empty its rings, so any other counts nothing.
 */
void counters_start(struct counters *counters, bool has_ticks);
void counters_stop(struct counters *counters);

/**
 * Move the rings' samples to the table, or drop them if @modules is NULL. Returns false if the
 * table is full.
 */
bool counters_drain(struct counters *counters, struct module_cache *modules,
		    enum patience patience);

/**
 * Note that the calling thread has used @passed_ns of CPU time. Call this before counters_drain().
 */
void counters_tick(struct counters *counters, struct module_cache *modules, uint64_t passed_ns);

/** Hand the counts of the thread with @number to the output, with the I/O lock held. */
void counters_emit(struct counters *counters, uint32_t number, uint64_t now_ns);
