// When one thread's flat samples were taken, since its last flush.
//
// A slice is a short stretch of elapsed time, with the CPU time and the samples that fell into it.
// Slices follow the thread's ticks, so one that sleeps makes none. The analyser spreads them over
// the steps of the run's timeline. Storage is reserved up front.
//
// The steps cannot be kept here, since no process knows when the run began or how long it will be.
#pragma once

#include "raw_format.h"
#include "sigsafe/flat.h"

#define SLICES_CAPACITY 64
#define SLICES_ENTRIES 4096

struct slices {
	uint32_t count; // of closed slices; list[count] is the open one
	uint32_t entry_count;
	uint64_t cpu_ns; // the thread's measured CPU time at the end of the open slice
	struct slice {
		uint64_t begin_ns;
		uint64_t end_ns;
		uint64_t cpu_ns;
		uint32_t first_entry;
	} list[SLICES_CAPACITY + 1];
	uint16_t latest[FLAT_CAPACITY]; // each location's last entry, which may be stale
	struct slice_entry {
		uint32_t index; // in the flat table
		uint64_t weight_ns;
	} __attribute__((packed)) entries[SLICES_ENTRIES];
};

/** Begin with a slice in which the thread has used @cpu_ns so far. */
void slices_start(struct slices *slices, uint64_t begin_ns, uint64_t now_ns, uint64_t cpu_ns);

/**
 * Reach @now_ns, at which the running thread has used @cpu_ns. Samples that are added next were
 * taken since the last call. @age_ns is that of the process, since slices lengthen with it.
 */
void slices_advance(struct slices *slices, uint64_t now_ns, uint64_t cpu_ns, uint64_t age_ns);

/** Account for the CPU time since the last tick of a thread that may have slept ever since. */
void slices_settle(struct slices *slices, uint64_t now_ns, uint64_t cpu_ns);

/** Whether to flush before more is added. */
bool slices_are_full(const struct slices *slices);

/** Add a sample of entry @index of the flat table. Returns false if there is no room. */
bool slices_add(struct slices *slices, uint32_t index, uint64_t weight_ns);

/** Forget what has been flushed. */
void slices_clear(struct slices *slices);
