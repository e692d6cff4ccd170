// How often a thread is sampled as it goes on, and what its samples have stood for.
//
// A default rate halves when the thread has been measured for a set CPU time, and again at twice
// and at four times that. So a period is never more than a fixed small part of the thread's time so
// far, and neither the thread's end nor a border in the timeline is blurred by more than that.
//
// Each thread goes by its own CPU time, not by its process's age. A thread or a child that starts
// late, or one that has mostly slept or waited for its turn, has few samples and costs little, so
// it keeps the full rates. They also return after each pause.
#pragma once

#include "raw_format.h"

#include <stdbool.h>

/** The factors by which the periods are longer than at first. */
struct slowdown {
	uint32_t flat;
	uint32_t paths;
};

struct rates {
	struct slowdown slowdown;
	bool have_fallen;
	uint32_t lateness;     // the recent share of late signals, in units of rates.c
	uint64_t start_cpu_ns; // the thread's clock when measuring last began
	uint64_t weights_us;
	struct period_account {
		uint64_t squares_us2;
		uint64_t longest_ns;
	} flat, paths;
	uint64_t covered_ns; // see struct raw_periods
};

#define FULL_RATES ((struct slowdown){1, 1})

static inline bool slowdown_equals(struct slowdown a, struct slowdown b)
{
	return a.flat == b.flat && a.paths == b.paths;
}

/** The slowdown that is due when the thread's clock reads @cpu_ns. */
struct slowdown rates_due(const struct rates *rates, uint64_t cpu_ns);

/** Note that @cpu_ns were sampled every @flat_ns, with a path every @path_ns or with none. */
void rates_account(struct rates *rates, uint64_t cpu_ns, uint64_t flat_ns, uint64_t path_ns);

/**
 * Note a signal of the timer engine at @cpu_ns, which stands for @period_ns. If many are late, the
 * full rates return, since only those show for certain whether the samples can be trusted.
 */
void rates_note_signal(struct rates *rates, uint64_t cpu_ns, uint64_t period_ns, bool is_late);

struct raw_periods rates_periods(const struct rates *rates);
