#include "count/clocks.h"

#include "base/text.h"
#include "count/solve.h"
#include "names/libraries.h"

#define STUB_SUFFIX "@plt"

// A job that only times itself reads the clock a few times in each process. One with a deadline
// reads it after every step.
#define LEAST_READINGS 8

static const char clock_readers[] =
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

bool clock_is_stub(const char *name)
{
	return is_stub_of(name, clock_readers) || is_stub_of(name, timers);
}

/** Whether @module imports a clock function, and has no stub for any, as under -fno-plt. */
static bool reads_clock_unseen(const struct resolver_module *module)
{
	if (!module->binary.elf || library_is_known(base_name(module->recorded.path)))
		return false;
	ARRAY_EACH(symbol, &module->symtab.symbols)
		if (clock_is_stub(symbol->name))
			return false;
	for (const char *word = clock_readers; *word; word += strspn(word, " ")) {
		AUTO_FREE char *name = xstrndup(word, strcspn(word, " "));
		if (binary_imports(&module->binary, name))
			return true;
		word += strlen(name);
	}
	return false;
}

static double count_readings(const struct counting *counting, const struct count_results *results,
			     const struct counted_function *function)
{
	const char *name = profile_outermost(counting->profile, function->hot->frame)->name;
	AUTO(function_counts_fini) struct function_counts counts;
	function_counts_init(&counts, function, results->counters);
	if (clock_is_stub(name))
		return (double)counts.least_runs[0] *
		       (is_stub_of(name, timers) ? LEAST_READINGS : 1);
	double readings = 0;
	for (uint32_t i = 0; i < function->flow.count; i++)
		if (starts_with(function->ops[i].listed->text, "rdtsc") ||
		    strstr(function->ops[i].listed->text, "cntvct"))
			readings += (double)counts.least_runs[function->flow.block_of[i]];
	return readings;
}

bool clock_may_end_job(const struct counting *counting, const struct count_results *results)
{
	ARRAY_EACH(planned, &counting->modules)
		if (reads_clock_unseen(&counting->resolver.modules.items[planned->module]))
			return true;
	double readings = 0;
	ARRAY_EACH(function, &counting->functions)
		readings += function->refusal ? 0 : count_readings(counting, results, function);
	return readings >= LEAST_READINGS * results->processes;
}
