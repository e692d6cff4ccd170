// What raises a thread's sampling signal, about once in each period of its CPU time.
//
// A CPU timer does it where the kernel fires those on return to user mode. Older kernels fire them
// inside system calls, which then fail with EINTR; there a user-only perf event does it.
//
// Ticks must not fall into step with the program. Each of a timer's deadlines is drawn at random,
// and an event gets a period of its own.
#pragma once

#include "sigsafe/ring.h"

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

struct ticker {
	enum ticker_kind {
		TICKER_OFF,
		TICKER_TIMER,
		TICKER_EVENT,
	} kind;
	int signal;
	int timer;
	struct ring event; // It has no room for samples.
	uint64_t period_ns;
	uint64_t due_ns; // a timer's next deadline, on the thread's CPU clock
};

/**
 * Tick for the calling thread, first at a random point of the period. A TICKER_EVENT needs the I/O
 * lock held. Fails as -errno.
 */
int ticker_start(struct ticker *ticker, enum ticker_kind kind, int signal, uint64_t period_ns);
void ticker_stop(struct ticker *ticker);

/** Set the next deadline, after a tick at @cpu_ns. */
void ticker_advance(struct ticker *ticker, uint64_t cpu_ns);

/** Have a timer tick soon after @cpu_ns, its thread's present time. Any thread may call this. */
void ticker_hasten(struct ticker *ticker, uint64_t cpu_ns);

/**
 * Go on with another @signal or @period_ns. Fails as -errno, which is -EBUSY if another thread has
 * the I/O lock.
 */
int ticker_change(struct ticker *ticker, int signal, uint64_t period_ns);

/** Whether a ticker sent this signal, and not the program or a socket. */
bool ticker_sent(const siginfo_t *info);
