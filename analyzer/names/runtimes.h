// What the functions of MPI, of the OpenMP runtimes and of the language runtimes do.
#pragma once

#include <stdbool.h>

/** The C name of the MPI call @symbol, from any language binding, or NULL. The caller frees it. */
char *mpi_call_name(const char *symbol);

/** Whether @call, a result of mpi_call_name(), sends, receives or waits for single messages. */
bool mpi_call_is_point_to_point(const char *call);
bool mpi_call_reduces(const char *call);

enum mpi_phase {
	MPI_PHASE_NONE,
	MPI_PHASE_INIT,
	MPI_PHASE_FINALIZE,
};

/** @call is a result of mpi_call_name(), and may be NULL. */
enum mpi_phase mpi_phase_of(const char *call);

/** Whether a thread that starts at @symbol is an OpenMP runtime's helper, which joins no team. */
bool openmp_starts_helper(const char *symbol);

/** Whether an OpenMP runtime's @symbol runs explicit tasks, and whether it starts a region. */
bool openmp_runs_tasks(const char *symbol);
bool openmp_forks(const char *symbol);

/** Whether libc's @symbol only gives the CPU away, or spins for a lock. */
bool symbol_yields(const char *symbol);

bool symbol_never_returns(const char *symbol);

/** Whether the toolchain puts @symbol in every program and library. */
bool symbol_is_startup_code(const char *symbol);

/** Whether @symbol, of an OpenMP runtime, enters a lock or a critical section. */
bool openmp_takes_lock(const char *symbol);

/** Whether @symbol is a language's own library code, even where the program's file holds it. */
bool symbol_is_standard(const char *symbol);
