// A foreign thread is a thread that did not start in our wrapper: one of libc's own, one from a
// bare clone(), or one of a library in another namespace of the loader.
//
// Such a thread may have no thread-local storage and no room for a signal, so it gets a ring and
// nothing else, and has no call paths. The threads that do tick look for foreign threads in /proc,
// and empty their rings.
#pragma once

#include <stdint.h>
#include <sys/types.h>

/** Do whatever is due. The handler calls this after each tick, with no lock held. */
void foreign_threads_visit(void);

/**
 * Stop treating @tid as a foreign thread, since it has reached our wrapper after all, through
 * another tool's. Returns the reading of its CPU clock up to which it has been accounted for.
 */
uint64_t foreign_threads_hand_over(pid_t tid);

/** Note that @tid, which was sampled, is ending and is no foreign thread. */
void foreign_threads_note_ended(pid_t tid);

void foreign_threads_reset_after_fork(void);
