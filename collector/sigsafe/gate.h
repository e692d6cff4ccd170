// The gate: one thread at a time uses a descriptor, the output buffer or the module table's
// writing side, with signals blocked.
//
// The collector holds a descriptor only inside the gate. A program may close or overwrite numbers
// that it never opened, so its close(), dup2() and fork() keep the gate shut while they run.
// Otherwise our number could become the program's file between our open() and our write().
//
// Lock order: a sampler, then the unwinder, then the gate.
#pragma once

#include <stdbool.h>

enum patience {
	IMPATIENT, // a handler, which can try again at the next tick
	PATIENT,   // waits for seconds, but never for ever
};

bool gate_enter(enum patience patience);
void gate_leave(void);

/** Bracket a call by the program that may close a descriptor which it does not own. */
void gate_shut(void);
void gate_reopen(void);

/** While it is shut: the program has closed @fd, and may expect its next open() to return that. */
void gate_reserve(int fd);

/** Undo the gate_shut() calls of this thread, which was cancelled inside them. */
void gate_forget_thread(void);

void gate_reset_after_fork(void);
