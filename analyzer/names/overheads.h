// The functions and instructions in which a program pays for something other than its own work.
#pragma once

#include <stdbool.h>

enum overhead {
	OVERHEAD_NONE,
	OVERHEAD_ALLOCATOR,
	OVERHEAD_SCHEDULE, // An OpenMP runtime hands out a loop's iterations.
	OVERHEAD_LOCK,
	OVERHEAD_ATOMIC,
	OVERHEAD_FORK, // An OpenMP runtime starts a parallel region.

	// No name tells these.
	OVERHEAD_TRIM,      // The allocator gives memory back to the kernel.
	OVERHEAD_OWN_UNMAP, // The program does that itself.
	OVERHEAD_SYSTEM_CALL,
	OVERHEAD_SUBNORMAL,
	OVERHEADS,
};

/** What a call of @symbol costs time for. */
enum overhead overhead_of_call(const char *symbol);

/** Whether libc's @symbol gives memory back to the kernel. */
bool symbol_unmaps(const char *symbol);

/** Whether @text, as objdump prints it, is an atomic update of memory. */
bool instruction_is_atomic(const char *text);

/** Whether @symbol is the Fortran name of a routine of the BLAS, such as `dgemm_`. */
bool symbol_is_blas_routine(const char *symbol);
