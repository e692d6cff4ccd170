// One thread's counts, and what it remembers of MPI's handles, so that counting takes no lock.
//
// Everything is an entry that is found by a key of two words. Entries never move and are never
// freed. Those that the file needs are also on lists, which another thread or a signal handler may
// walk at any moment. A thread that ends leaves its store to the next that needs one.
#pragma once

#include "message_format.h"
#include "messages/calls.h"
#include "sigsafe/module.h"
#include "sigsafe/sys.h"

/** An entry's kind is the low bits of the second word of its key. */
enum entry_kind {
	ENTRY_FRAME = 1,
	ENTRY_SITE,
	ENTRY_GROUP,
	ENTRY_MEMBER,
	ENTRY_PARTNER,
	ENTRY_SERIES,
	ENTRY_TIMING,
	ENTRY_REQUEST,
	ENTRY_FREE,
};

static inline uint64_t entry_tag(enum entry_kind kind, uint64_t number)
{
	return number << 4 | kind;
}

/** One call, as made from one place. */
struct site {
	struct site *next;
	const struct call *call;
	const struct module *module; // or NULL
	uint64_t address;            // in the module's file
	uint32_t number;             // in its store
	uint32_t flags;              // message_site_flags
	uint64_t bytes;
	uint64_t calls[MESSAGE_SIZE_CLASSES];
};

struct partner {
	struct partner *next;
	int rank;
	enum message_route route;
	uint64_t calls;
	uint64_t bytes;
};

/** See message_format.h. */
struct series {
	struct series *next;
	uint64_t key; // the same in every rank of the group
	uint32_t number;
	uint32_t ranks;
	uint32_t blocks;      // that have a duration
	uint64_t calls;       // so far
	uint64_t block_start; // the first call of the next block to get a duration
	uint64_t chosen;      // the call that gives it
	uint64_t ticks[MESSAGE_MOST_BLOCKS];
};

/** The calls of one series that one site made. */
struct timing {
	struct timing *next;
	const struct site *site;
	struct series *series;
	uint64_t calls;
	uint64_t ticks;
};

/** What one call sends. */
struct payload {
	uint64_t bytes;
	struct group *group; // of a synchronising collective
	bool is_unknown;
	bool is_to_partner;
	uint32_t count;
	struct piece {
		int rank; // in MPI_COMM_WORLD, or MESSAGE_NO_RANK
		enum message_route route;
		uint64_t bytes;
	} pieces[MESSAGE_MOST_PIECES];
};

/** A thread asks about one handle of each kind at a time. See frees.h. */
enum held_kind {
	HELD_TYPE,
	HELD_GROUP,
	HELD_KINDS,
};

struct store {
	struct slot {
		uint64_t key;
		uint64_t tag;
		void *entry; // NULL in a free slot
	} * slots;
	uint32_t mask;
	uint32_t used;
	char *room; // for new entries
	size_t room_left;

	struct store *next;
	atomic_bool taken;
	struct site *_Atomic sites;
	struct partner *_Atomic partners;
	struct series *_Atomic series;
	struct timing *_Atomic timings;

	mpi_word *handles; // those that MPI_Startall was given
	size_t handle_capacity;
	_Atomic mpi_word held[HELD_KINDS];
	uint64_t frees_before;  // the call in hand
	struct payload payload; // of the call in hand
};

extern struct store *_Atomic all_stores;
extern THREAD_LOCAL struct store *current_store;

/** Whether memory ran out, so that something was not counted. */
extern atomic_bool stores_are_short;

bool stores_init(void);

// The functions below that return a pointer return NULL if there is no memory.

struct store *store_take(void);

static inline struct store *store_of_thread(void)
{
	return current_store ? current_store : store_take();
}

/** Zeroed memory that lasts as long as the process. */
void *store_allocate(struct store *store, size_t size);

static inline struct slot *store_slot(const struct store *store, uint64_t key, uint64_t tag)
{
	uint64_t index = (key + (tag << 20) + (key >> 32)) * 0x9e3779b97f4a7c15ull >> 40;
	for (;; index++) {
		struct slot *slot = &store->slots[index & store->mask];
		if ((slot->key == key && slot->tag == tag) || !slot->entry)
			return slot;
	}
}

void *store_add(struct store *store, uint64_t key, uint64_t tag, size_t size);

/** The entry with @key and @tag. A new one has @size bytes, which are zero. */
static inline void *store_entry(struct store *store, uint64_t key, uint64_t tag, size_t size)
{
	void *entry = store_slot(store, key, tag)->entry;
	return __builtin_expect(entry != NULL, true) ? entry : store_add(store, key, tag, size);
}

/** A table that all threads use. Zeroed, it is empty. */
struct shared_store {
	struct store *_Atomic store;
	atomic_bool lock;
};

/** Take the lock, even if the result is NULL, and do as store_entry() does. */
void *shared_store_lock(struct shared_store *shared, uint64_t key, uint64_t tag, size_t size);

static inline void shared_store_unlock(struct shared_store *shared)
{
	sys_unlock(&shared->lock);
}

/** Put @entry, whose fields are set, at the head of @list. */
#define STORE_LIST(list, entry) ((entry)->next = (list), (list) = (entry))
