#include "names/runtimes.h"

#include "base/text.h"

#include <ctype.h>

char *mpi_call_name(const char *symbol)
{
	// Open MPI's calls may jump to these, and leave no frame of their own.
	if (is_one_of(symbol, strlen(symbol), "ompi_mpi_init ompi_mpi_finalize"))
		symbol += strlen("ompi_");
	if (starts_with(symbol, "crossprof_MPI_")) // the collector's wrapper
		symbol += strlen("crossprof_");
	symbol += starts_with_any(symbol, "PMPI_ pmpi_");
	if (!starts_with_any(symbol, "MPI_ mpi_"))
		return NULL;

	char *name = xstrndup(symbol, strcspn(symbol, "@."));
	for (size_t i = 0; name[i]; i++)
		name[i] = (char)(i <= strlen("MPI_") ? toupper((unsigned char)name[i])
						     : tolower((unsigned char)name[i]));
	static const char *const bindings[] = {"_", "_", "_f08ts", "_f08", "_fts", "_f"};
	for (size_t i = 0; i < COUNT_OF(bindings); i++)
		if (ends_with(name, bindings[i]))
			name[strlen(name) - strlen(bindings[i])] = '\0';
	// Fortran's large-count calls are those that C spells with _c.
	if (ends_with(name, "_f08ts_large"))
		memcpy(name + strlen(name) - strlen("_f08ts_large"), "_c", sizeof "_c");
	return name;
}

bool mpi_call_is_point_to_point(const char *call)
{
	return strcasestr(call, "send") || strcasestr(call, "recv") || strcasestr(call, "probe") ||
	       starts_with_any(call, "MPI_Wait MPI_Test MPI_Start");
}

bool mpi_call_reduces(const char *call)
{
	return strcasestr(call, "reduce");
}

enum mpi_phase mpi_phase_of(const char *call)
{
	if (call && is_one_of(call, strlen(call), "MPI_Init MPI_Init_thread"))
		return MPI_PHASE_INIT;
	return call && strcmp(call, "MPI_Finalize") == 0 ? MPI_PHASE_FINALIZE : MPI_PHASE_NONE;
}

bool openmp_starts_helper(const char *symbol)
{
	return strstr(symbol, "launch_monitor") || strstr(symbol, "hidden_helper");
}

bool openmp_runs_tasks(const char *symbol)
{
	return strstr(symbol, "task") && !strstr(symbol, "microtask") &&
	       !strstr(symbol, "invoke_task_func");
}

bool openmp_forks(const char *symbol)
{
	return strcmp(symbol, "__kmpc_fork_call") == 0;
}

bool symbol_yields(const char *symbol)
{
	return strstr(symbol, "sched_yield") || strstr(symbol, "pthread_yield") ||
	       strstr(symbol, "pthread_spin_lock");
}

bool symbol_never_returns(const char *symbol)
{
	return is_one_of(symbol, strcspn(symbol, "@"),
			 "abort exit _exit __assert_fail __stack_chk_fail _Unwind_Resume "
			 "__cxa_throw __cxa_rethrow __cxa_throw_bad_array_new_length "
			 "__clang_call_terminate _ZSt9terminatev") ||
	       starts_with_any(symbol, "_gfortran_runtime_error _gfortran_os_error _gfortran_stop_ "
				       "_gfortran_error_stop_ _FortranAStopStatement") ||
	       (starts_with(symbol, "_ZSt") && strstr(symbol, "__throw_"));
}

bool symbol_is_startup_code(const char *symbol)
{
	return is_one_of(symbol, strlen(symbol),
			 "_init _fini _start frame_dummy register_tm_clones deregister_tm_clones "
			 "__do_global_dtors_aux call_weak_fn");
}

bool openmp_takes_lock(const char *symbol)
{
	return strstr(symbol, "_lock") || strstr(symbol, "_critical") || strstr(symbol, "_ordered");
}

bool symbol_is_standard(const char *symbol)
{
	return starts_with_any(
		       symbol,
		       "_ZNSt _ZNKSt _ZSt _ZNSo _ZNSi _ZN9__gnu_cxx _ZN3std _ZN4core _Fortran "
		       "_ZN7Fortran _ZNK7Fortran _gfortran_ for__ for_write_ for_read_") ||
	       strstr(symbol, "__gthread_") || strcmp(symbol, "_start") == 0;
}
