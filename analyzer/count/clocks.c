#include "count/clocks.h"

#include "base/text.h"
#include "count/clock_stubs.h"
#include "count/solve.h"
#include "names/libraries.h"

// A job that only times itself reads the clock a few times in each process. One with a deadline
// reads it after every step.
#define LEAST_READINGS 8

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
		       (clock_is_timer_stub(name) ? LEAST_READINGS : 1);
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
