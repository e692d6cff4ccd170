// Calls that can close a descriptor which the program did not open. See sigsafe/gate.h.

#include "interpose/real.h"
#include "sigsafe/gate.h"
#include "sigsafe/sys.h"

EXPORT int close(int fd)
{
	gate_shut();
	int result = REAL(close)(fd);
	gate_reserve(fd);
	gate_reopen();
	return result;
}

EXPORT int dup2(int from, int to)
{
	gate_shut();
	int result = REAL(dup2)(from, to);
	gate_reopen();
	return result;
}

EXPORT int dup3(int from, int to, int flags)
{
	gate_shut();
	int result = REAL(dup3)(from, to, flags);
	gate_reopen();
	return result;
}

EXPORT int close_range(unsigned first, unsigned last, int flags)
{
	// Before glibc 2.34, only a program that looks for it at run time gets here.
	if (!REAL(close_range)) {
		errno = ENOSYS;
		return -1;
	}
	gate_shut();
	int result = REAL(close_range)(first, last, flags);
	gate_reopen();
	return result;
}

EXPORT void closefrom(int first)
{
	gate_shut();
	if (REAL(closefrom))
		REAL(closefrom)(first);
	else
		for (long fd = first, limit = sysconf(_SC_OPEN_MAX); fd < limit; fd++)
			SYS(close, fd);
	gate_reopen();
}
