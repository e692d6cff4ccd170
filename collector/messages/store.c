#include "messages/store.h"

#include <pthread.h>

#define FIRST_SLOTS 512
#define ROOM_SIZE ((size_t)256 * 1024) // Untouched pages are free.

struct store *_Atomic all_stores;
THREAD_LOCAL struct store *current_store;
atomic_bool stores_are_short;

static pthread_key_t thread_end_key;

static void on_thread_end(void *store)
{
	current_store = NULL;
	((struct store *)store)->taken = false;
}

bool stores_init(void)
{
	return pthread_key_create(&thread_end_key, on_thread_end) == 0;
}

static void *allocate(size_t size)
{
	void *memory = stores_are_short ? NULL : sys_allocate(size);
	if (!memory)
		stores_are_short = true;
	return memory;
}

static struct store *store_new(void)
{
	struct store *store = allocate(sizeof *store);
	if (!store || !(store->slots = allocate(FIRST_SLOTS * sizeof *store->slots)))
		return NULL;
	store->mask = FIRST_SLOTS - 1;
	return store;
}

struct store *store_take(void)
{
	struct store *store = all_stores;
	while (store && (store->taken || atomic_exchange(&store->taken, true)))
		store = store->next;
	if (!store) {
		if (!(store = store_new()))
			return NULL;
		store->taken = true;
		store->next = all_stores;
		while (!atomic_compare_exchange_weak(&all_stores, &store->next, store))
			;
	}
	int saved_errno = errno;
	pthread_setspecific(thread_end_key, store);
	errno = saved_errno;
	return current_store = store;
}

void *store_allocate(struct store *store, size_t size)
{
	size = (size + sizeof(uint64_t) - 1) & -sizeof(uint64_t);
	if (size > ROOM_SIZE / 4)
		return allocate(size);
	if (size > store->room_left) {
		char *room = allocate(ROOM_SIZE);
		if (!room)
			return NULL;
		store->room = room;
		store->room_left = ROOM_SIZE;
	}
	store->room_left -= size;
	store->room += size;
	return store->room - size;
}

static bool grow(struct store *store)
{
	struct slot *old = store->slots;
	size_t count = (size_t)store->mask + 1;
	struct slot *slots = allocate(2 * count * sizeof *slots);
	if (!slots)
		return false;
	store->slots = slots;
	store->mask = (uint32_t)(2 * count - 1);
	for (const struct slot *slot = old; slot < old + count; slot++)
		if (slot->entry)
			*store_slot(store, slot->key, slot->tag) = *slot;
	SYS(munmap, old, count * sizeof *old);
	return true;
}

void *store_add(struct store *store, uint64_t key, uint64_t tag, size_t size)
{
	if (store->used > store->mask / 2 && !grow(store))
		return NULL;
	void *entry = store_allocate(store, size);
	if (entry) {
		*store_slot(store, key, tag) = (struct slot){key, tag, entry};
		store->used++;
	}
	return entry;
}

void *shared_store_lock(struct shared_store *shared, uint64_t key, uint64_t tag, size_t size)
{
	while (!sys_lock(&shared->lock, 0))
		SYS(sched_yield);
	if (!shared->store)
		shared->store = store_new();
	return shared->store ? store_entry(shared->store, key, tag, size) : NULL;
}
