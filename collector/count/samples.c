// Each thread has a perf ring that raises no signal and is read only at the end. The planner chose
// a period at which the samples fit.

#include "count/counter.h"

#include "kernel_support.h"
#include "sigsafe/sys.h"

#include <sched.h>

#define RING_SAMPLE_SIZE 16

// Starting a ring takes about 0.1 ms, which a program that starts threads all the time would
// notice.
#define MAX_SAMPLED_THREADS 4096

static struct sample_list {
	atomic_uint count;
	atomic_uint threads;
	atomic_bool is_incomplete;
	struct count_sample items[COUNT_PROCESS_SAMPLES];
} * list;

bool samples_init(void)
{
	return (list = memory_reserve(sizeof *list, true));
}

struct opening {
	struct ring *ring;
	pid_t tid;
};

static int open_ring(void *argument)
{
	const struct opening *opening = argument;
	size_t size = (size_t)COUNT_THREAD_SAMPLES * RING_SAMPLE_SIZE;
	size = size < sys_page_size ? sys_page_size : size;
	struct perf_event_attr event = task_clock_event(plan->sample_period_ns, false);
	long fd = SYS(perf_event_open, &event, opening->tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
	long memory = fd < 0 ? fd : ring_map_event(fd, sys_page_size + size);
	if (fd >= 0)
		SYS(close, fd);
	if (memory >= 0)
		*opening->ring = (struct ring){.page = (void *)memory, .data_size = size};
	return 0;
}

/**
 * Other threads may close or count on any descriptor at any moment. So the event is opened by a
 * short-lived thread with a table of descriptors of its own, while the caller waits.
 */
static void open_aside(struct opening *opening)
{
	static _Alignas(16) char stack[16384];
	static atomic_bool
		is_busy; // The stack, and a buffer of ring_map_event(), serve one at a time.
	const uint64_t patience_ns = 100 * NS_PER_MS;
	sys_sigset mask = sys_block_signals();
	if (sys_lock(&is_busy, patience_ns)) {
		__clone(open_ring, stack + sizeof stack,
			CLONE_VM | CLONE_SIGHAND | CLONE_THREAD | CLONE_VFORK, opening);
		sys_unlock(&is_busy);
	}
	sys_restore_signals(mask);
}

void samples_start(struct ring *ring)
{
	int saved_errno = errno;
	struct opening opening = {.ring = ring, .tid = (pid_t)SYS(gettid)};
	unsigned earlier = list->threads++;
	*ring = (struct ring){0};
	if (plan->sample_period_ns && !earlier)
		open_ring(&opening);
	else if (plan->sample_period_ns && earlier < MAX_SAMPLED_THREADS)
		open_aside(&opening);
	if (!ring->page)
		list->is_incomplete = true;
	errno = saved_errno;
}

struct count_sample *samples_add(const struct origin *origin, enum count_sample_kind kind)
{
	unsigned index = list->count;
	do {
		if (index == COUNT_PROCESS_SAMPLES) {
			list->is_incomplete = true;
			return NULL;
		}
	} while (!atomic_compare_exchange_weak(&list->count, &index, index + 1));
	list->items[index] =
		(struct count_sample){.address = origin->address - installed[origin->module].bias,
				      .module = origin->module,
				      .kind = kind};
	return &list->items[index];
}

void samples_withdraw(struct count_sample *sample)
{
	if (!sample)
		return;
	sample->kind = COUNT_SAMPLE_VOID;
	unsigned end = (unsigned)(sample - list->items) + 1;
	atomic_compare_exchange_strong(&list->count, &end, end - 1);
}

static void add_address(uintptr_t pc)
{
	struct origin origin, before;
	if (!origin_of_sample(pc, &origin))
		return;
	// A sample falls on the instruction after the one that took the time.
	bool follows_added = origin.is_ours && origin_of_sample(pc - 1, &before) && before.is_added;
	samples_add(&origin, !origin.is_ours ? COUNT_SAMPLE_ORIGINAL
			     : follows_added ? COUNT_SAMPLE_ADDED
					     : COUNT_SAMPLE_COPY);
}

void samples_collect(struct ring *ring)
{
	if (ring_is_full(ring))
		list->is_incomplete = true;
	for (struct ring_entry entry; ring_peek(ring, &entry); ring_consume(ring, &entry))
		if (entry.kind == RING_USER)
			add_address(entry.value);
}

const struct count_sample *samples_list(struct count_result *result)
{
	result->sample_count = list->count;
	result->lacks_samples = list->is_incomplete;
	return list->items;
}
