// The I/O lock lets one thread at a time use a descriptor, use the output buffer or add to the
// module table. Its holder has all signals blocked.
//
// The collector has a descriptor open only while it holds this lock. A program may close or
// overwrite descriptors that it never opened, so its close(), dup2() and fork() block the lock
// while they run. Otherwise our descriptor could become the program's file between our open() and
// our write().
//
// Locks are taken in this order: a sampler's, then that of unwind_rules.h, then the I/O lock.
#pragma once

#include <stdbool.h>

/** How long a caller is prepared to wait for the I/O lock. */
enum patience {
	IMPATIENT, // Give up at once, as suits a handler that can try again at the next tick.
	PATIENT,   // Wait for seconds, but never for ever.
};

bool io_lock_acquire(enum patience patience);
void io_lock_release(void);

/**
 * Wait until no thread holds the lock, and keep all threads from taking it. The next two functions
 * bracket a call by the program that may close a descriptor which it does not own.
 */
void io_lock_block(void);
void io_lock_unblock(void);

/**
 * Note that the program has closed @fd, and may expect its next open() to return that number. The
 * collector then opens nothing for a short while. Call this before io_lock_unblock().
 */
void io_lock_reserve_fd(int fd);

/** Undo the io_lock_block() calls of this thread, which was cancelled before it could. */
void io_lock_forget_thread(void);

void io_lock_reset_after_fork(void);
