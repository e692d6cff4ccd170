// MPICH answers MPI_Abort with SIGKILL, to the caller too, so its samples must be written first.

#include "interpose/real.h"
#include "sigsafe/samplers.h"

// A communicator is a pointer in Open MPI and an int in MPICH. Either fills one register.
EXPORT int MPI_Abort(void *communicator, int code);
EXPORT int PMPI_Abort(void *communicator, int code);

static int abort_through(const char *name, void *communicator, int code)
{
	samplers_end(RAW_END_MPI_ABORT, (uint32_t)code & 0xff);
	// Not among the real functions, since Python and others load MPI late.
	int (*next)(void *, int) = real_find(name);
	if (!next)
		_exit(code); // the program found ours while looking for an MPI that it does not
			     // have
	return next(communicator, code);
}

int MPI_Abort(void *communicator, int code)
{
	return abort_through("MPI_Abort", communicator, code);
}

int PMPI_Abort(void *communicator, int code)
{
	return abort_through("PMPI_Abort", communicator, code);
}
