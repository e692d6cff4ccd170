#include "sigsafe/gate.h"

#include "sigsafe/process.h"

#define HOLDER_PATIENCE_NS (10 * NS_PER_S)

// A close() that takes this long is waiting for a file system, and has given up its number.
#define SHUTTER_PATIENCE_NS (200 * NS_PER_MS)

// How long a standard stream's number is left free for the program to fill.
#define RESERVATION_NS (50 * NS_PER_MS)

static _Atomic uint64_t reserved_until_ns[3];
static THREAD_LOCAL uint64_t own_reservations_ns[3];
static atomic_bool held;
static atomic_int shutters;
static atomic_int waiting;
static THREAD_LOCAL volatile int own_shutters;

/** A call that this very thread was interrupted in cannot overlap with what it does now. */
static bool shut_by_others(void)
{
	return atomic_load(&shutters) > own_shutters;
}

static bool must_give_way(void)
{
	if (shut_by_others())
		return true;
	for (int fd = 0; fd < 3; fd++) {
		uint64_t until_ns = reserved_until_ns[fd];
		if (until_ns && until_ns != own_reservations_ns[fd] && sys_now_ns() < until_ns &&
		    SYS(fcntl, fd, F_GETFD) < 0)
			return true;
	}
	return false;
}

bool gate_enter(enum patience patience)
{
	if (patience == IMPATIENT && atomic_load(&waiting))
		return false;
	if (!sys_lock(&held, patience == PATIENT ? HOLDER_PATIENCE_NS : 0))
		return false;
	if (!must_give_way())
		return true;

	uint64_t deadline_ns = sys_now_ns() + (patience == PATIENT ? SHUTTER_PATIENCE_NS : 20000);
	while (must_give_way() && sys_now_ns() < deadline_ns)
		if (patience == PATIENT)
			sys_pause();
	if (patience == PATIENT || !must_give_way())
		return true;
	gate_leave();
	return false;
}

void gate_leave(void)
{
	sys_unlock(&held);
}

void gate_shut(void)
{
	for (;;) {
		atomic_fetch_add(&shutters, 1);
		own_shutters++;
		// A child that our fork handlers never saw has a table of its own, and no holder.
		if (!atomic_load(&held) || !process_is_ours())
			return;
		gate_reopen();

		atomic_fetch_add(&waiting, 1);
		uint64_t deadline_ns = sys_now_ns() + HOLDER_PATIENCE_NS;
		bool stuck = false;
		while (atomic_load(&held) && !(stuck = sys_now_ns() > deadline_ns))
			sys_pause();
		atomic_fetch_sub(&waiting, 1);
		if (stuck) {
			atomic_fetch_add(&shutters, 1);
			own_shutters++;
			return;
		}
	}
}

void gate_reserve(int fd)
{
	if (fd >= 0 && fd < 3 && process_is_ours())
		reserved_until_ns[fd] = own_reservations_ns[fd] = sys_now_ns() + RESERVATION_NS;
}

void gate_reopen(void)
{
	own_shutters--;
	atomic_fetch_sub(&shutters, 1);
}

void gate_forget_thread(void)
{
	while (own_shutters > 0)
		gate_reopen();
}

void gate_reset_after_fork(void)
{
	atomic_store(&held, false);
	atomic_store(&waiting, 0);
	atomic_store(&shutters, own_shutters);
}
