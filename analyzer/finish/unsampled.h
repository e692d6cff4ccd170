// Making a thread's samples add up to its CPU time, and saying why where they do not.
#pragma once

#include "base/warning.h"
#include "raw/reader.h"

// CPU timers fire on the kernel's tick, which is at most this long.
#define LONGEST_TICK_NS 10000000u

/** Why CPU time has no samples. */
enum gap {
	GAP_START,        // the time passed before the collector started
	GAP_SHORT_THREAD, // less than a period was left at a thread's end
	GAP_LOST,         // the ring overflowed, or the signal was held up
	GAP_NO_ENGINE,
	GAP_UNSEEN_THREAD, // the thread was not started through libc
	GAP_WITHHELD,      // see short_threads.h
	GAP_OTHER,
	GAPS,
};

struct time_split {
	double scale;       // the factor to apply to the weights of the thread's samples
	uint64_t kernel_ns; // the time that goes to unknown_kernel_region
	uint64_t gap_ns[GAPS];
};

/**
 * Divide @thread's CPU time among its samples, the kernel and the gaps. The samples were taken
 * every @period_ns, and their weights add up to @sampled_ns.
 */
struct time_split split_thread_time(const struct raw_thread *thread, uint64_t sampled_ns,
				    uint64_t period_ns);

/** Warn, with the reasons, if `unsampled` is over 1% of @total_ns. */
void unsampled_warn(const uint64_t gap_ns[GAPS], uint64_t total_ns, warning_list *warnings);
