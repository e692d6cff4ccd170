// What every wrapper does. The real call is made first and once, with the arguments as they came.
// A call that fails is not counted, and its arguments are not looked at.

#include "interpose/quick_clock.h"
#include "messages/callers.h"
#include "messages/frees.h"
#include "messages/groups.h"
#include "messages/library.h"
#include "messages/payload.h"
#include "messages/requests.h"
#include "sigsafe/process.h"
#include "sigsafe/window.h"

// A series takes 6 kB, and a program may make ever new groups. Calls beyond these are not timed.
#define MOST_SERIES 2048

static inline int call_original(const struct call *call, const mpi_word *a)
{
	// The words that the call does not take are undefined, and it never reads them.
	if (call->words <= 6)
		return ((int (*)(mpi_word, mpi_word, mpi_word, mpi_word, mpi_word, mpi_word))(
				void (*)(void))call->original)(a[0], a[1], a[2], a[3], a[4], a[5]);
	return call->original(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10],
			      a[11], a[12]);
}

/** A rank that mostly sleeps has few ticks, so its window follows --delay and --duration late. */
static inline bool is_measuring(void)
{
	return process.settings.delay_ms || process.settings.duration_ms
		       ? window_includes(quick_now_ns())
		       : window_is_open();
}

static inline void count_partners(struct store *store, struct site *site)
{
	const struct payload *payload = &store->payload;
	site->flags |= (payload->is_unknown ? MESSAGE_SITE_LACKS_BYTES : 0) |
		       (payload->is_to_partner ? MESSAGE_SITE_TO_PARTNER : 0);
	for (const struct piece *piece = payload->pieces; piece < payload->pieces + payload->count;
	     piece++) {
		struct partner *partner =
			store_entry(store, (uint32_t)piece->rank,
				    entry_tag(ENTRY_PARTNER, piece->route), sizeof *partner);
		if (!partner)
			return;
		if (!partner->calls) {
			*partner = (struct partner){.rank = piece->rank, .route = piece->route};
			STORE_LIST(store->partners, partner);
		}
		partner->calls++;
		partner->bytes += piece->bytes;
	}
}

static inline void count_site(struct site *site, uint64_t bytes)
{
	site->calls[message_size_class(bytes)]++;
	site->bytes += bytes;
}

/** Keep @ticks if this is the chosen call of its block. The choice follows no rhythm of a loop. */
static void series_add(struct series *series, uint64_t ticks)
{
	if (series->calls++ != series->chosen || series->blocks == MESSAGE_MOST_BLOCKS)
		return;
	series->ticks[series->blocks] = ticks;
	series->block_start += message_block_length(series->blocks++);
	uint64_t mixed = series->blocks * 0x9e3779b97f4a7c15ull;
	mixed = (mixed ^ mixed >> 32) * 0xbf58476d1ce4e5b9ull >> 32;
	series->chosen = series->block_start + mixed % message_block_length(series->blocks);
}

static struct timing *timing_of(struct store *store, const struct site *site)
{
	struct group *group = store->payload.group;
	uint64_t signature = group && group->size > 1 ? group_signature(store, group) : 0;
	if (!signature)
		return NULL;
	// The ranks of one call may differ in their binding, and in MPI_Allgatherv in their bytes.
	enum shape shape = site->call->shape;
	uint64_t size_class =
		shape == SHAPE_ALLGATHERV ? 0 : message_size_class(store->payload.bytes);
	uint64_t key = signature + 2 * ((uint64_t)shape * MESSAGE_SIZE_CLASSES + size_class);
	if (store->series && store->series->number + 1 == MOST_SERIES &&
	    !store_slot(store, key, ENTRY_SERIES)->entry)
		return NULL;
	struct timing *timing =
		store_entry(store, key, entry_tag(ENTRY_TIMING, site->number), sizeof *timing);
	if (!timing || timing->series)
		return timing;
	struct series *series = store_entry(store, key, ENTRY_SERIES, sizeof *series);
	if (!series)
		return NULL;
	if (!series->key) {
		series->key = key;
		series->number = store->series ? store->series->number + 1 : 0;
		series->ranks = (uint32_t)group->size;
		STORE_LIST(store->series, series);
	}
	*timing = (struct timing){.site = site, .series = series};
	STORE_LIST(store->timings, timing);
	return timing;
}

/**
 * Count a call that has succeeded. This is a function of its own so that the thread's store is
 * looked up after the call, in which a user-level thread may have moved to another.
 */
static __attribute__((noinline)) void messages_count(const struct call *call,
						     const struct invocation *invocation,
						     uint64_t ticks, uint64_t frees_before)
{
	struct store *store = store_of_thread();
	struct site *site = store ? caller_find(store, call, invocation->frame) : NULL;
	if (!site)
		return;
	bool is_measured = is_measuring();
	if (call->shape == SHAPE_INIT || call->shape == SHAPE_SESSION)
		library_note_start(call->shape == SHAPE_INIT);
	if (call->shape == SHAPE_FINALIZE)
		mpi.world_has_ended = true;
	if (call->shape == SHAPE_END_SESSION)
		groups_forget_all();
	// Requests and series are followed through a pause, so that they are right after it.
	bool has_payload = call->flags & (PERSISTENT | SYNCHRONISES) ||
			   (is_measured && call->shape >= SHAPE_SEND);
	store->frees_before = frees_before;
	if (has_payload)
		payload_find(store, call, invocation->arguments);
	if (call->flags & PERSISTENT) {
		request_remember(handle_at(invocation->arguments[call->words - 1], 0),
				 &store->payload);
		has_payload = false;
	}
	struct timing *timing = call->flags & SYNCHRONISES ? timing_of(store, site) : NULL;
	handles_release(store);
	if (timing)
		series_add(timing->series, ticks);
	if (!is_measured)
		return;
	if (timing) {
		timing->calls++;
		timing->ticks += ticks;
	}
	if (has_payload)
		count_partners(store, site);
	count_site(site, has_payload ? store->payload.bytes : 0);
}

/** MPI_Startall counts as one call, with the bytes of all its requests. */
static __attribute__((noinline)) int messages_start_requests(const struct call *call,
							     const struct invocation *invocation)
{
	const mpi_word *arguments = invocation->arguments;
	bool is_list = call->shape == SHAPE_STARTALL;
	mpi_word list = arguments[is_list];
	size_t count = !list                   ? 0
		       : !is_list              ? 1
		       : (int)arguments[0] > 0 ? (uint32_t)arguments[0]
					       : 0;
	struct store *store = store_of_thread();
	if (store && count > store->handle_capacity) {
		store->handles = store_allocate(store, 2 * count * sizeof *store->handles);
		store->handle_capacity = store->handles ? 2 * count : 0;
	}
	if (!store || count > store->handle_capacity)
		return call_original(call, arguments);
	mpi_word *handles = store->handles;
	for (size_t i = 0; i < count; i++)
		handles[i] = handle_at(list, i);

	int result = call_original(call, arguments);
	struct site *site = result == 0 ? caller_find(store, call, invocation->frame) : NULL;
	bool is_measured = site && is_measuring();
	uint64_t bytes = 0;
	for (size_t i = 0; site && i < count; i++) {
		request_recall(handles[i], handle_at(list, i), &store->payload);
		bytes += store->payload.bytes;
		if (is_measured)
			count_partners(store, site);
	}
	if (is_measured)
		count_site(site, bytes);
	return result;
}

/**
 * A handle is forgotten before it is freed, since another thread may be given it at once. It is
 * forgotten again afterwards, since the callbacks of its attributes may have used it.
 */
static __attribute__((noinline)) int messages_free_handle(const struct call *call,
							  const struct invocation *invocation)
{
	mpi_word handle = invocation->arguments[0] ? handle_at(invocation->arguments[0], 0) : 0;
	if (call->shape == SHAPE_FREE_REQUEST)
		request_forget(handle);
	else
		handle_note_free(handle);
	if (call->shape == SHAPE_FREE_GROUP)
		group_forget(handle);
	int result = call_original(call, invocation->arguments);
	if (call->shape == SHAPE_FREE_GROUP)
		group_forget(handle);
	if (result == 0 && call->shape != SHAPE_FREE_TYPE)
		messages_count(call, invocation, 0, 0);
	return result;
}

/** A run that takes turns must not count the time in which it is stopped. */
static inline uint64_t read_ticks(void)
{
	return sys_turn_clock ? quick_now_ns() : arch_ticks();
}

int messages_pass(const struct call *call, const struct invocation *invocation)
{
	// Until MPI has been seen to start, some of its constants are not known.
	if (mpi.state != MESSAGES_COUNTED &&
	    !(mpi.is_wanted && (call->shape == SHAPE_INIT || call->shape == SHAPE_SESSION)))
		return call_original(call, invocation->arguments);
	if (call->shape == SHAPE_START || call->shape == SHAPE_STARTALL)
		return messages_start_requests(call, invocation);
	if (call->shape == SHAPE_FREE_GROUP || call->shape == SHAPE_FREE_TYPE ||
	    call->shape == SHAPE_FREE_REQUEST)
		return messages_free_handle(call, invocation);
	uint64_t frees_before = atomic_load_explicit(&free_count, memory_order_relaxed);
	bool is_timed = call->flags & SYNCHRONISES;
	uint64_t start = is_timed ? read_ticks() : 0;
	int result = call_original(call, invocation->arguments);
	uint64_t end = is_timed ? read_ticks() : 0;
	if (result == 0)
		messages_count(call, invocation, end > start ? end - start : 0, frees_before);
	return result;
}
