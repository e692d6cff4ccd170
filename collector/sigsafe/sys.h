// System calls, made directly: libc's wrappers set errno, act on cancellation, and may be
// intercepted by another tool that takes locks. All fail as -errno.
#pragma once

#include "arch/arch.h"
#include "turn_clock.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <sys/types.h>
#include <time.h>

#define SYS(name, ...) SYS_PADDED(SYS_##name, ##__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYS_PADDED(number, a, b, c, d, e, f, ...)                                                  \
	arch_syscall(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

/** Thread-local storage that needs no call into the loader. */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

#define NS_PER_S 1000000000ull
#define NS_PER_MS 1000000ull

/** The kernel's signal mask: bit N - 1 is signal N. */
typedef uint64_t sys_sigset;

static inline sys_sigset sys_signal_bit(int signo)
{
	return 1ull << (signo - 1);
}

static inline sys_sigset sys_sigset_of(const sigset_t *set)
{
	return set->__val[0];
}

/** The page size is set once, before anything else here is used. */
extern size_t sys_page_size;

/** Returns 0 if @clock cannot be read. */
uint64_t sys_clock_ns(clockid_t clock);

/** The run's own clock if it takes turns, and else NULL. It is set before any time is read. */
extern const struct turn_clock *sys_turn_clock;

/** The time by CLOCK_MONOTONIC, less that in which a run that takes turns was stopped. */
uint64_t sys_now_ns(void);

// This is clone(), under a name that sanitizers do not intercept.
extern int __clone(int (*function)(void *), void *stack, int flags, void *argument, ...);

uint64_t sys_thread_cpu_ns(pid_t tid);

/** @tid's CPU time as the scheduler's tick saw it. */
uint64_t sys_thread_ticked_ns(pid_t tid);

/** The part of @tid's CPU time spent in the kernel, as the scheduler's tick saw it. */
uint64_t sys_thread_system_ns(pid_t tid);

/**
 * How long @tid has waited for a CPU. Returns false if the kernel does not tell. Call with the I/O
 * lock held.
 */
bool sys_thread_waited_ns(pid_t tid, uint64_t *run_queue_ns);

/** Returns a number from @low up to @high, which is random enough to break a rhythm. */
uint64_t sys_random(uint64_t low, uint64_t high);

/** Block every signal, libc's own too. Returns the mask to restore. */
sys_sigset sys_block_signals(void);
void sys_restore_signals(sys_sigset mask);

/** Sleep for a moment, so that the holder of a lock can run whatever its priority. */
void sys_pause(void);

/** Take @lock if that can be done within @patience_ns. */
bool sys_lock(atomic_bool *lock, uint64_t patience_ns);

static inline void sys_unlock(atomic_bool *lock)
{
	atomic_store_explicit(lock, false, memory_order_release);
}

/** Read the start of a file as a string without its last newline. Call with the I/O lock held. */
bool sys_read_file(const char *path, char *text, size_t size);

/** Copy from memory that may be unmapped at any moment. Some containers refuse this. */
bool sys_read_memory(void *to, uintptr_t from, size_t size);

/**
 * This is sys_read_memory() through /proc, which is slower but always there. Call with the I/O lock
 * held.
 */
bool sys_read_memory_by_file(void *to, uintptr_t from, size_t size);

/** Whether every page from @start to @end is mapped. */
bool sys_is_mapped(uintptr_t start, uintptr_t end);

/** Returns zeroed private memory, or NULL. */
void *sys_allocate(size_t size);

/**
 * Write all @size bytes, leaving no SIGPIPE or SIGXFSZ pending. Call this with signals blocked.
 * Returns 0 or -errno.
 */
int sys_write_all(int fd, const void *bytes, size_t size);

/** Withdraw the SIGPIPE or SIGXFSZ that came with @error, while signals are still blocked. */
void sys_withdraw_signal(long error);
