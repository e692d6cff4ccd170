// Timing a call that may block, for `--waits`.
//
// The collector is built twice. The usual one links waits_off.c, and wraps no call for its own
// sake. The other links waits.c and blocking_calls.c. A sleeping thread is never signalled: the
// time is charged, and the stack unwound, after a call that really blocked has returned.
// A signal would cut the sleep short, and the kernel's context-switch events need privileges.
#pragma once

#include "blocking_calls.h"

#include <stdint.h>

/** It lives on the caller's stack, so a call that is cancelled or jumped out of leaves nothing. */
struct wait {
	uint64_t begin_ns;      // 0 if the call is not timed
	uint64_t standstill_ns; // the process's so far
	// These were read shortly before. They leave out what earlier calls have been charged.
	uint64_t off_cpu_ns; // the time less the thread's CPU time
	uint64_t sleeps;
};

// Both leave errno alone.
void wait_begin(struct wait *wait, enum blocking_call call);
void wait_end(const struct wait *wait, enum blocking_call call);

#define WAITING(call, expression)                                                                  \
	({                                                                                         \
		struct wait timed;                                                                 \
		wait_begin(&timed, call);                                                          \
		__typeof__(expression) outcome = (expression);                                     \
		wait_end(&timed, call);                                                            \
		outcome;                                                                           \
	})
