// The few MPI calls that the collector wraps. Fortran's bindings reach the PMPI_ names.

#include "interpose/real.h"
#include "sigsafe/process.h"
#include "sigsafe/samplers.h"
#include "sigsafe/window.h"

#include <stdarg.h>

#define CALLER __builtin_return_address(0)

// A communicator is a pointer in Open MPI and an int in MPICH. Either fills one register.
EXPORT int MPI_Abort(void *communicator, int code);
EXPORT int PMPI_Abort(void *communicator, int code);

/** MPICH answers MPI_Abort with SIGKILL, to the caller too, so the samples are written first. */
static int abort_through(const char *name, const void *caller, void *communicator, int code)
{
	samplers_end(RAW_END_MPI_ABORT, (uint32_t)code & 0xff);
	// MPI's functions are looked up when they are called, since Python and others load MPI
	// late.
	int (*next)(void *, int) = real_find_for(name, caller);
	// A program without MPI can get here by looking MPI_Abort up and finding our wrapper.
	if (!next)
		_exit(code);
	return next(communicator, code);
}

int MPI_Abort(void *communicator, int code)
{
	return abort_through("MPI_Abort", CALLER, communicator, code);
}

int PMPI_Abort(void *communicator, int code)
{
	return abort_through("PMPI_Abort", CALLER, communicator, code);
}

/** Other tools take a label and the like after the level: those in registers are passed on. */
static int control_through(const char *name, const void *caller, void *_Atomic *found, int level,
			   va_list rest)
{
	if (level == 0 || level == 1)
		window_control(level, samplers_follow_window);
	if (!*found)
		*found = real_find_for(name, caller);
	int (*next)(int, ...) = *found;
	void *words[5];
	for (int i = 0; i < 5; i++)
		words[i] = va_arg(rest, void *);
	return next ? next(level, words[0], words[1], words[2], words[3], words[4]) : 0;
}

#define DEFINE_PCONTROL(name)                                                                      \
	EXPORT int name(int level, ...);                                                           \
	int name(int level, ...)                                                                   \
	{                                                                                          \
		static void *_Atomic found;                                                        \
		va_list rest;                                                                      \
		va_start(rest, level);                                                             \
		int result = control_through(#name, CALLER, &found, level, rest);                  \
		va_end(rest);                                                                      \
		return result;                                                                     \
	}

DEFINE_PCONTROL(MPI_Pcontrol)
DEFINE_PCONTROL(PMPI_Pcontrol)

/** Note when MPI_Finalize begins. It mostly sleeps, so there may be no sample to show that. */
static int finalize_through(const char *name, const void *caller)
{
	if (!process.finalize_ns) {
		uint64_t now_ns = sys_now_ns();
		process.finalize_paused_ns = window_paused_ns(now_ns);
		process.finalize_ns = now_ns;
	}
	int (*next)(void) = real_find_for(name, caller);
	return next ? next() : 0;
}

EXPORT int MPI_Finalize(void);
int MPI_Finalize(void)
{
	return finalize_through("MPI_Finalize", CALLER);
}

EXPORT int PMPI_Finalize(void);
int PMPI_Finalize(void)
{
	return finalize_through("PMPI_Finalize", CALLER);
}
