// A perf event that writes one thread's instruction addresses to a small ring.
// It raises no signal and keeps no descriptor: the mapping alone holds the event.
#pragma once

#include "raw_format.h"

#include <linux/perf_event.h>
#include <stdbool.h>
#include <sys/types.h>

struct ring {
	struct perf_event_mmap_page *page; // NULL when closed
	size_t data_size;
	uint64_t period;
	uint32_t filters; // of system calls, in the thread that opened it
	bool with_kernel;
	// The kernel tells what a full ring lost only along with the next sample.
	uint64_t full_head;    // where it was last found full, or 0
	bool loss_is_unwanted; // the ring was full during a pause, so its loss does not count
};

struct ring_entry {
	enum {
		RING_OTHER,
		RING_USER,
		RING_KERNEL,
		RING_LOST,
		RING_THROTTLED,
	} kind;
	uint64_t value; // an address, or the number lost
	size_t size;
};

/**
 * Returns a period 1.5 to 3% longer or shorter than @period_ns. It is never nearer, because users
 * ask for round rates, or nearly so, and programs are paced by the same round times.
 */
uint64_t ring_vary_period(uint64_t period_ns);

/**
 * Sample the thread @tid, or the calling one if that is 0, in the kernel too where that is
 * permitted. Returns -errno and sets
 * *@obstacle on failure. Call with the I/O lock held.
 */
int ring_open(struct ring *ring, pid_t tid, uint64_t period_ns, enum raw_obstacle *obstacle);
/** This is ring_open() for any @event, with room for twice the samples if @roomy. */
int ring_open_event(struct ring *ring, struct perf_event_attr *event, pid_t tid, bool roomy,
		    enum raw_obstacle *obstacle);
/** Map the event @fd with room for @data_size bytes, as ring_map_event() does. Fails as -errno. */
int ring_init(struct ring *ring, long fd, size_t data_size);
void ring_close(struct ring *ring);

/**
 * Close the open @ring, and move @fresh to its address. A mapping that a handler left elsewhere
 * could lie in room that the program has found free, and is about to take with MAP_FIXED.
 */
void ring_replace(struct ring *ring, struct ring fresh);

/**
 * Whether the calling thread, which opened @ring, may ask for another perf event. A seccomp filter
 * that it has gained since might answer by killing the program. Call with the I/O lock held.
 */
bool ring_may_be_reopened(const struct ring *ring);

/** Read the oldest entry, which stays until ring_consume(). Returns false if there is none. */
bool ring_peek(const struct ring *ring, struct ring_entry *entry);
void ring_consume(struct ring *ring, const struct ring_entry *entry);
void ring_discard(struct ring *ring);

/** Whether this user may sample the kernel. Call with the I/O lock held. */
bool ring_sees_kernel(void);

/** Add how long the event has been enabled, and for how much of that it had a hardware counter. */
void ring_add_times(const struct ring *ring, uint64_t *enabled_ns, uint64_t *running_ns);

/** Whether the ring has been full, and the kernel has not yet reported the loss. */
bool ring_owes_loss(const struct ring *ring);

/** Returns about how many samples are unread. */
uint64_t ring_samples(const struct ring *ring);

/** Whether the kernel has no room for another sample. */
bool ring_is_full(const struct ring *ring);

/** Map @size bytes of event @fd, unless that takes from the process's locked memory. */
long ring_map_event(long fd, size_t size);
