#include "count/clock_stubs.h"

#include "base/text.h"

#define STUB_SUFFIX "@plt"

const char clock_readers[] =
	"clock_gettime gettimeofday time clock times getrusage timespec_get omp_get_wtime "
	"omp_get_wtime_ MPI_Wtime mpi_wtime_ _gfortran_cpu_time_4 _gfortran_cpu_time_8 "
	"_gfortran_system_clock_4 _gfortran_system_clock_8 _ZNSt6chrono3_V212steady_clock3nowEv "
	"_ZNSt6chrono3_V212system_clock3nowEv _ZNSt3__16chrono12steady_clock3nowEv "
	"_ZNSt3__16chrono12system_clock3nowEv";

// One call of these is enough to end the work of a signal's receiver, or of other threads.
static const char timers[] = "alarm setitimer timer_settime sleep usleep nanosleep";

static bool is_stub_of(const char *name, const char *functions)
{
	return ends_with(name, STUB_SUFFIX) &&
	       is_one_of(name, strlen(name) - strlen(STUB_SUFFIX), functions);
}

bool clock_is_timer_stub(const char *name)
{
	return is_stub_of(name, timers);
}

bool clock_is_stub(const char *name)
{
	return is_stub_of(name, clock_readers) || is_stub_of(name, timers);
}
