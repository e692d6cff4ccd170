// Handles that are freed while a call is using them. With MPI_THREAD_MULTIPLE, another thread may
// free a call's type or communicator as soon as the call has begun. MPI keeps the object until that
// call ends, but a question about it afterwards would end the job.
//
// So a thread says which handle it is about to ask about, and then checks that it has not been
// freed since the call began. A thread that frees a handle notes that, and then waits for any other
// that is asking about it. These are hazard pointers (Michael, 2004).
#pragma once

#include "messages/library.h"
#include "messages/store.h"

/** The number of handles freed so far. Read it before a call, into the store's `frees_before`. */
extern _Atomic uint64_t free_count;

/** Call this before @handle, which is a type, a communicator or a window, is freed. */
void handle_note_free(mpi_word handle);

bool handle_was_freed_since(mpi_word handle, uint64_t frees_before);

/** Whether @handle, of the call in hand, is still valid. It then stays so until it is released. */
static inline bool handle_hold(struct store *store, enum held_kind kind, mpi_word handle)
{
	if (!mpi.has_threads)
		return true;
	store->held[kind] = handle;
	return free_count == store->frees_before ||
	       !handle_was_freed_since(handle, store->frees_before);
}

static inline void handles_release(struct store *store)
{
	for (int kind = 0; kind < HELD_KINDS; kind++)
		atomic_store_explicit(&store->held[kind], 0, memory_order_release);
}
