#include "sigsafe/sys.h"

#include "sigsafe/text.h"

#include <sys/mman.h>
#include <sys/uio.h>

size_t sys_page_size;

uint64_t sys_clock_ns(clockid_t clock)
{
	struct timespec now = {0};
	SYS(clock_gettime, clock, &now);
	return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

const struct turn_clock *sys_turn_clock;

static uint64_t monotonic_ns(void)
{
	return sys_clock_ns(CLOCK_MONOTONIC);
}

uint64_t sys_now_ns(void)
{
	return turn_clock_ns(sys_turn_clock, monotonic_ns);
}

// The kernel's encoding of a thread's CPU clocks, which any thread of the process may read.
enum cpu_clock {
	TICKS_ALL = 0,
	TICKS_USER = 1,
	EXACT = 2,
};

static uint64_t thread_clock_ns(pid_t tid, enum cpu_clock kind)
{
	const unsigned per_thread = 4;
	return sys_clock_ns((clockid_t)(~(unsigned)tid << 3 | per_thread | kind));
}

uint64_t sys_thread_cpu_ns(pid_t tid)
{
	return thread_clock_ns(tid, EXACT);
}

uint64_t sys_thread_ticked_ns(pid_t tid)
{
	return thread_clock_ns(tid, TICKS_ALL);
}

uint64_t sys_thread_system_ns(pid_t tid)
{
	uint64_t user_ns = thread_clock_ns(tid, TICKS_USER);
	uint64_t all_ns = thread_clock_ns(tid, TICKS_ALL);
	return all_ns > user_ns ? all_ns - user_ns : 0;
}

bool sys_thread_waited_ns(pid_t tid, uint64_t *run_queue_ns)
{
	char path[64], line[64];
	struct text text = text_begin(path, sizeof path);
	text_add(&text, "/proc/self/task/");
	text_add_number(&text, (uint64_t)tid, 10, 0);
	text_add(&text, "/schedstat");
	// The numbers are the time run, the time waited, and the turns. All are 0 if none is kept.
	const char *at = line;
	if (!sys_read_file(path, line, sizeof line) || (text_read_decimal(&at), *at++ != ' '))
		return false;
	uint64_t found_ns = text_read_decimal(&at);
	if (*at++ != ' ' || !text_read_decimal(&at))
		return false;
	*run_queue_ns = found_ns;
	return true;
}

uint64_t sys_random(uint64_t low, uint64_t high)
{
	static THREAD_LOCAL uint64_t state;
	if (!state)
		state = sys_now_ns() ^ (uintptr_t)&state;
	// These are the constants of Knuth's MMIX generator, whose high bits are the good ones.
	state = state * 6364136223846793005ull + 1442695040888963407ull;
	return low + (state >> 24) % (high - low + 1);
}

sys_sigset sys_block_signals(void)
{
	sys_sigset all = ~0ull;
	sys_sigset before = 0;
	SYS(rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
	return before;
}

void sys_restore_signals(sys_sigset mask)
{
	SYS(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}

void sys_pause(void)
{
	SYS(nanosleep, &(struct timespec){.tv_nsec = 20000}, NULL);
}

bool sys_lock(atomic_bool *lock, uint64_t patience_ns)
{
	uint64_t deadline_ns = 0;
	while (atomic_exchange(lock, true)) {
		if (!patience_ns)
			return false;
		uint64_t now_ns = sys_now_ns();
		if (!deadline_ns)
			deadline_ns = now_ns + patience_ns;
		if (now_ns >= deadline_ns)
			return false;
		sys_pause();
	}
	return true;
}

bool sys_read_file(const char *path, char *text, size_t size)
{
	text[0] = '\0';
	long fd = SYS(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	long length = SYS(read, fd, text, size - 1);
	SYS(close, fd);
	if (length <= 0)
		return false;
	text[length - (text[length - 1] == '\n')] = '\0';
	return true;
}

bool sys_is_mapped(uintptr_t start, uintptr_t end)
{
	start &= ~(sys_page_size - 1);
	return SYS(msync, start, end - start, MS_ASYNC) == 0;
}

bool sys_read_memory(void *to, uintptr_t from, size_t size)
{
	struct iovec local = {to, size};
	struct iovec remote = {(void *)from, size};
	long tid = SYS(gettid);
	return SYS(process_vm_readv, tid, &local, 1, &remote, 1, 0) == (long)size;
}

bool sys_read_memory_by_file(void *to, uintptr_t from, size_t size)
{
	long fd = SYS(openat, AT_FDCWD, "/proc/thread-self/mem", O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	long copied = SYS(pread64, fd, to, size, from);
	SYS(close, fd);
	return copied == (long)size;
}

void *sys_allocate(size_t size)
{
	long memory = SYS(mmap, NULL, size, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (memory < 0)
		return NULL;
	// After mlockall() the new memory would be resident, and count against the program's limit.
	SYS(munlock, memory, size);
	SYS(madvise, memory, size, MADV_DONTNEED);
	// Neighbouring allocations merge, and a huge page would make all of them resident.
	SYS(madvise, memory, size, MADV_NOHUGEPAGE);
	return (void *)memory;
}

void sys_withdraw_signal(long error)
{
	if (error != -EPIPE && error != -EFBIG)
		return;
	sys_sigset raised = sys_signal_bit(error == -EPIPE ? SIGPIPE : SIGXFSZ);
	SYS(rt_sigtimedwait, &raised, NULL, &(struct timespec){0}, sizeof raised);
}

int sys_write_all(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		long written = SYS(write, fd, (const char *)bytes + done, size - done);
		if (written <= 0) {
			sys_withdraw_signal(written);
			return written ? (int)written : -EIO;
		}
		done += (size_t)written;
	}
	return 0;
}
