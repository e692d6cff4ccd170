// The own clock of a run that takes turns with others. It stands still while the run is stopped.
//
// The sweep keeps it in a small file, which `record` and the collector map. They read it in place
// of CLOCK_MONOTONIC, so every time in the profile is as if the run had been alone. It begins equal
// to CLOCK_MONOTONIC, and the dates in a profile count on from that moment in the same way.
#pragma once

#include <stdatomic.h>
#include <stdint.h>

/** The sweep gives `record` the file's path in this variable. */
#define TURN_CLOCK_VARIABLE "CROSSPROF_TURN_CLOCK"

/** `record` gives it to the collector as this link, in the run's folder of raw files. */
#define TURN_CLOCK_LINK "turn-clock"

#define TURN_CLOCK_STANDS 1ull

struct turn_clock {
	// With the bit TURN_CLOCK_STANDS, this is the time. Without it, it is how far the clock is
	// behind CLOCK_MONOTONIC.
	_Atomic uint64_t state_ns;
	// `record` sets these to the times at which its command starts and ends.
	_Atomic uint64_t command_start_ns;
	_Atomic uint64_t command_end_ns;
	_Atomic uint64_t may_start; // `record` holds its command back until the sweep sets this.
};

/** The time by @clock, or by @monotonic_ns if @clock is NULL. Signal-safe. */
static inline uint64_t turn_clock_ns(const struct turn_clock *clock, uint64_t (*monotonic_ns)(void))
{
	if (!clock)
		return monotonic_ns();
	for (;;) {
		uint64_t state_ns = clock->state_ns, now_ns = monotonic_ns();
		// The caller may have been stopped between the two readings.
		if (clock->state_ns == state_ns)
			return state_ns & TURN_CLOCK_STANDS ? state_ns : now_ns - state_ns;
	}
}
