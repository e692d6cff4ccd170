#include "sigsafe/io_lock.h"

#include "sigsafe/process.h"

#define HOLDER_PATIENCE_NS (10 * NS_PER_S)

// A close() that takes this long is waiting for a file system, and has given up its number.
#define BLOCKER_PATIENCE_NS (200 * NS_PER_MS)

// How long a standard stream's number is left free for the program to fill.
#define RESERVATION_NS (50 * NS_PER_MS)

static _Atomic uint64_t reserved_until_ns[3];
static THREAD_LOCAL uint64_t own_reservations_ns[3];
static atomic_bool held;
static atomic_int blockers;
static atomic_int waiting;
static THREAD_LOCAL volatile int own_blockers;

/** A call that this very thread was interrupted in cannot overlap with what it does now. */
static bool blocked_by_others(void)
{
	return atomic_load(&blockers) > own_blockers;
}

static bool must_yield(void)
{
	if (blocked_by_others())
		return true;
	for (int fd = 0; fd < 3; fd++) {
		uint64_t until_ns = reserved_until_ns[fd];
		if (until_ns && until_ns != own_reservations_ns[fd] && sys_now_ns() < until_ns &&
		    SYS(fcntl, fd, F_GETFD) < 0)
			return true;
	}
	return false;
}

bool io_lock_acquire(enum patience patience)
{
	if (patience == IMPATIENT && atomic_load(&waiting))
		return false;
	if (!sys_lock(&held, patience == PATIENT ? HOLDER_PATIENCE_NS : 0))
		return false;
	if (!must_yield())
		return true;

	uint64_t deadline_ns = sys_now_ns() + (patience == PATIENT ? BLOCKER_PATIENCE_NS : 20000);
	while (must_yield() && sys_now_ns() < deadline_ns)
		if (patience == PATIENT)
			sys_pause();
	if (patience == PATIENT || !must_yield())
		return true;
	io_lock_release();
	return false;
}

void io_lock_release(void)
{
	sys_unlock(&held);
}

void io_lock_block(void)
{
	for (;;) {
		atomic_fetch_add(&blockers, 1);
		own_blockers++;
		// A child that our fork handlers never saw has a table of its own, and no holder.
		if (!atomic_load(&held) || !process_is_ours())
			return;
		io_lock_unblock();

		atomic_fetch_add(&waiting, 1);
		uint64_t deadline_ns = sys_now_ns() + HOLDER_PATIENCE_NS;
		bool stuck = false;
		while (atomic_load(&held) && !(stuck = sys_now_ns() > deadline_ns))
			sys_pause();
		atomic_fetch_sub(&waiting, 1);
		if (stuck) {
			atomic_fetch_add(&blockers, 1);
			own_blockers++;
			return;
		}
	}
}

void io_lock_reserve_fd(int fd)
{
	if (fd >= 0 && fd < 3 && process_is_ours())
		reserved_until_ns[fd] = own_reservations_ns[fd] = sys_now_ns() + RESERVATION_NS;
}

void io_lock_unblock(void)
{
	own_blockers--;
	atomic_fetch_sub(&blockers, 1);
}

void io_lock_forget_thread(void)
{
	while (own_blockers > 0)
		io_lock_unblock();
}

void io_lock_reset_after_fork(void)
{
	atomic_store(&held, false);
	atomic_store(&waiting, 0);
	atomic_store(&blockers, own_blockers);
}
