#include "sigsafe/ring.h"

#include "kernel_support.h"
#include "sigsafe/sys.h"
#include "sigsafe/text.h"

#include <string.h>
#include <sys/mman.h>

#define SAMPLE_SIZE 16

// The I/O lock guards this copy of the thread's status.
static char status[8192];

static void read_status(void)
{
	sys_read_file("/proc/thread-self/status", status, sizeof status);
}

static uint64_t status_number(const char *key)
{
	const char *at = strstr(status, key);
	if (!at)
		return 0;
	while (*at && (*at < '0' || *at > '9'))
		at++;
	return text_read_decimal(&at);
}

static uint64_t pinned_kib(void)
{
	read_status();
	return status_number("\nVmPin:");
}

/** Returns a number that rises with each seccomp filter; before Linux 5.9, with the first only. */
static uint32_t count_filters(void)
{
	return (uint32_t)(status_number("\nSeccomp:") + status_number("\nSeccomp_filters:"));
}

bool ring_may_be_reopened(const struct ring *ring)
{
	read_status();
	return status[0] && count_filters() == ring->filters;
}

long ring_map_event(long fd, size_t size)
{
	// Past the user's perf_event_mlock_kb, the kernel charges the limit that RDMA needs. Most
	// processes pin no memory, so the amount is first read only after the mapping is made.
	for (uint64_t before_kib = 0, attempt = 0; attempt < 2; attempt++) {
		long memory = SYS(mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
		if (memory < 0 || pinned_kib() <= before_kib)
			return memory;
		SYS(munmap, memory, size);
		if (!(before_kib = pinned_kib()))
			break;
	}
	return -EPERM;
}

static long open_event(struct perf_event_attr *event, pid_t tid)
{
	return SYS(perf_event_open, event, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

bool ring_sees_kernel(void)
{
	static enum {
		UNKNOWN,
		PERMITTED,
		REFUSED
	} answer;
	if (answer == UNKNOWN) {
		struct perf_event_attr event = task_clock_event(NS_PER_S, true);
		long fd = open_event(&event, 0);
		if (fd >= 0)
			SYS(close, fd);
		answer = fd >= 0 ? PERMITTED : fd == -EACCES || fd == -EPERM ? REFUSED : UNKNOWN;
	}
	return answer == PERMITTED;
}

int ring_init(struct ring *ring, long fd, size_t data_size)
{
	long memory = ring_map_event(fd, sys_page_size + data_size);
	if (memory < 0)
		return (int)memory;
	// Making the mapping has read the status.
	*ring = (struct ring){
		.page = (void *)memory, .data_size = data_size, .filters = count_filters()};
	return 0;
}

int ring_open_event(struct ring *ring, struct perf_event_attr *event, pid_t tid, bool roomy,
		    enum raw_obstacle *obstacle)
{
	long fd = open_event(event, tid);
	if (fd < 0) {
		*obstacle = RAW_OBSTACLE_PERF_OPEN;
		return (int)fd;
	}
	size_t data_size = roomy && sys_page_size < 8192 ? 8192 : sys_page_size;
	int error = ring_init(ring, fd, data_size);
	SYS(close, fd);
	if (error) {
		*obstacle = RAW_OBSTACLE_LOCKED_MEMORY;
		return error;
	}
	ring->period = event->sample_period;
	ring->with_kernel = !event->exclude_kernel;
	return 0;
}

uint64_t ring_vary_period(uint64_t period_ns)
{
	uint64_t offset_ns = sys_random(period_ns / 64, period_ns / 32);
	return sys_random(0, period_ns) < period_ns / 2 ? period_ns - offset_ns
							: period_ns + offset_ns;
}

int ring_open(struct ring *ring, pid_t tid, uint64_t period_ns, enum raw_obstacle *obstacle)
{
	// No signal empties the ring during a system call, so kernel samples get more room.
	struct perf_event_attr event = task_clock_event(period_ns, ring_sees_kernel());
	int error = ring_open_event(ring, &event, tid, !event.exclude_kernel, obstacle);
	if (event.exclude_kernel || (error != -EACCES && error != -EPERM) ||
	    *obstacle != RAW_OBSTACLE_PERF_OPEN)
		return error;
	event.exclude_kernel = true; // the program has given up its privileges
	return ring_open_event(ring, &event, tid, false, obstacle);
}

void ring_close(struct ring *ring)
{
	if (ring->page)
		SYS(munmap, ring->page, sys_page_size + ring->data_size);
	ring->page = NULL;
}

void ring_replace(struct ring *ring, struct ring fresh)
{
	size_t size = sys_page_size + fresh.data_size;
	if (ring->data_size == fresh.data_size &&
	    SYS(mremap, fresh.page, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, ring->page) >= 0)
		fresh.page = ring->page;
	else
		ring_close(ring);
	*ring = fresh;
}

/** Entries are whole words, so a word never straddles the ring's end. */
static const void *word_at(const struct ring *ring, uint64_t position)
{
	return (const char *)ring->page + sys_page_size + (position & (ring->data_size - 1));
}

static uint64_t unread(const struct ring *ring)
{
	return ring->page ? __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE) -
				    ring->page->data_tail
			  : 0;
}

bool ring_peek(const struct ring *ring, struct ring_entry *entry)
{
	if (!unread(ring))
		return false;
	uint64_t tail = ring->page->data_tail;
	const struct perf_event_header *header = word_at(ring, tail);
	*entry = (struct ring_entry){.size = header->size};
	if (header->type == PERF_RECORD_SAMPLE) {
		bool user = (header->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
		entry->kind = user ? RING_USER : RING_KERNEL;
		entry->value = *(const uint64_t *)word_at(ring, tail + 8);
	} else if (header->type == PERF_RECORD_LOST && !ring->loss_is_unwanted) {
		entry->kind = RING_LOST;
		entry->value = *(const uint64_t *)word_at(ring, tail + 16);
	} else if (header->type == PERF_RECORD_THROTTLE) {
		entry->kind = RING_THROTTLED;
	}
	return entry->size >= sizeof *header;
}

void ring_consume(struct ring *ring, const struct ring_entry *entry)
{
	if (ring_is_full(ring))
		ring->full_head = ring->page->data_head;
	ring->loss_is_unwanted = false;
	__atomic_store_n(&ring->page->data_tail, ring->page->data_tail + entry->size,
			 __ATOMIC_RELEASE);
}

void ring_discard(struct ring *ring)
{
	if (!unread(ring))
		return;
	bool full = ring_is_full(ring);
	ring_consume(ring, &(struct ring_entry){.size = unread(ring)});
	ring->full_head = 0;
	ring->loss_is_unwanted = full;
}

bool ring_owes_loss(const struct ring *ring)
{
	return ring->page && ring->full_head && ring->page->data_tail <= ring->full_head;
}

void ring_add_times(const struct ring *ring, uint64_t *enabled_ns, uint64_t *running_ns)
{
	const volatile struct perf_event_mmap_page *page = ring->page;
	const int attempts = 100;
	for (int i = 0; page && i < attempts; i++) {
		uint32_t sequence = __atomic_load_n(&page->lock, __ATOMIC_ACQUIRE);
		uint64_t enabled = page->time_enabled, running = page->time_running;
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		if ((sequence == page->lock && sequence % 2 == 0) || i == attempts - 1) {
			*enabled_ns += enabled;
			*running_ns += running;
			return;
		}
	}
}

uint64_t ring_samples(const struct ring *ring)
{
	return unread(ring) / SAMPLE_SIZE;
}

bool ring_is_full(const struct ring *ring)
{
	return ring->page && unread(ring) + SAMPLE_SIZE >= ring->data_size;
}
