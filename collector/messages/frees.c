#include "messages/frees.h"

// The questions take microseconds, unless they need a lock of MPI's that the waiting thread holds.
#define HOLDER_PATIENCE_NS NS_PER_S

_Atomic uint64_t free_count;

static struct shared_store frees;

/** Take the lock, and return the value that free_count had after @handle was last freed; or NULL.
 */
static uint64_t *lock_last_free(mpi_word handle)
{
	return shared_store_lock(&frees, handle, ENTRY_FREE, sizeof(uint64_t));
}

static bool is_held(const struct store *store, mpi_word handle)
{
	return store->held[HELD_TYPE] == handle || store->held[HELD_GROUP] == handle;
}

void handle_note_free(mpi_word handle)
{
	if (!mpi.has_threads || !handle)
		return;
	uint64_t *last_free = lock_last_free(handle);
	uint64_t count = ++free_count;
	if (last_free)
		*last_free = count;
	shared_store_unlock(&frees);

	for (const struct store *store = all_stores; store; store = store->next) {
		if (!is_held(store, handle))
			continue;
		uint64_t deadline_ns = sys_now_ns() + HOLDER_PATIENCE_NS;
		while (is_held(store, handle) && sys_now_ns() < deadline_ns)
			sys_pause();
	}
}

bool handle_was_freed_since(mpi_word handle, uint64_t frees_before)
{
	const uint64_t *last_free = lock_last_free(handle);
	bool was_freed = !last_free || *last_free > frees_before;
	shared_store_unlock(&frees);
	return was_freed;
}
