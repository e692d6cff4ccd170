// Calls that can close a descriptor which the program did not open. See sigsafe/io_lock.h.

#include "interpose/real.h"
#include "interpose/waits.h"
#include "sigsafe/io_lock.h"

static int close_apart(int fd)
{
	io_lock_block();
	int result = REAL(close)(fd);
	io_lock_reserve_fd(fd);
	io_lock_unblock();
	return result;
}

EXPORT int close(int fd)
{
	return WAITING(CALL_close, close_apart(fd));
}

EXPORT int dup2(int from, int to)
{
	io_lock_block();
	int result = REAL(dup2)(from, to);
	io_lock_unblock();
	return result;
}

EXPORT int dup3(int from, int to, int flags)
{
	io_lock_block();
	int result = REAL(dup3)(from, to, flags);
	io_lock_unblock();
	return result;
}

EXPORT int close_range(unsigned first, unsigned last, int flags)
{
	io_lock_block();
	int result = REAL(close_range)(first, last, flags);
	io_lock_unblock();
	return result;
}

EXPORT void closefrom(int first)
{
	io_lock_block();
	REAL(closefrom)(first);
	io_lock_unblock();
}
