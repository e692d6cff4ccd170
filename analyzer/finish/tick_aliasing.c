#include "finish/tick_aliasing.h"

#include <math.h>

// The kernel's tick limits the rate of paths, and is no slower than this.
#define SLOWEST_TICK_HZ 100

// The two kinds of samples must differ by this share of the time, and this many sampling errors.
#define LEAST_GAP 0.1
#define LEAST_ERRORS 5

// A program watches the clock if reading it takes this share of the time, in at least this long.
#define CLOCK_SHARE 0.002
#define LEAST_CLOCK_NS 8e6

/**
 * Paths charge the kernel's time to its callers, so a function may have more of them than of the
 * flat samples. It should never have much less.
 */
static void compare_streams(const struct profile_builder *builder)
{
	struct profile *profile = builder->profile;
	const struct resolver *resolver = &builder->resolver;
	double path_ns = (double)profile->summary.path_ns, total_ns = (double)builder->total_ns;
	if (path_ns < 0.9 * total_ns)
		return;
	AUTO_FREE double *flat = xcalloc(profile->functions.count, sizeof *flat);
	AUTO_FREE double *paths = xcalloc(profile->functions.count, sizeof *paths);
	for (uint32_t id = 0; id < resolver->addresses.count; id++)
		flat[resolver_outermost(resolver, id) - profile->functions.items] +=
			(double)resolver->addresses.items[id].self_ns / total_ns;
	ARRAY_EACH(node, &builder->paths.nodes)
		paths[resolver_outermost(resolver, node->address) - profile->functions.items] +=
			(double)node->self_ns / path_ns;

	// The shortfalls are added up, since one phase of a program may be spread over many
	// functions.
	double rate_hz =
		fmin(fmin((double)profile->summary.path_rate_hz, (double)profile->summary.rate_hz),
		     SLOWEST_TICK_HZ);
	if (profile->summary.path_period.longest_ns)
		rate_hz = fmin(rate_hz, 1e9 / (double)profile->summary.path_period.longest_ns);
	double samples = path_ns / 1e9 * rate_hz, missed = 0;
	for (uint32_t id = 0; id < profile->functions.count; id++) {
		const struct profile_function *function = &profile->functions.items[id];
		double error = sqrt(flat[id] * fmax(1 - flat[id], 0.25) / samples);
		if (function->kind != FUNCTION_NAMELESS &&
		    profile->modules.items[function->module].kind != MODULE_KERNEL &&
		    flat[id] - paths[id] > LEAST_ERRORS * error)
			missed += flat[id] - paths[id];
	}
	if (missed >= LEAST_GAP)
		warning_advise(
			warning_add(&profile->warnings, "paths_in_step",
				    "the call paths contradict the function table in %.0f%% of the "
				    "time, as "
				    "happens when a program keeps step with the kernel's tick.",
				    100 * missed),
			"Trust the function table, and not the views that come from paths.");
}

static bool watches_the_clock(const struct profile_builder *builder)
{
	struct profile *profile = builder->profile;
	double clock_ns = 0;
	// Where MPI or OpenMP reads the clock, the path has their category.
	ARRAY_EACH(node, &builder->paths.nodes)
		if (node->category == CATEGORY_SYSTEM &&
		    profile->modules.items[resolver_outermost(&builder->resolver, node->address)
						   ->module]
				    .kind == MODULE_VDSO)
			clock_ns += (double)node->self_ns;
	return clock_ns >= LEAST_CLOCK_NS && clock_ns >= CLOCK_SHARE * (double)builder->total_ns;
}

void tick_aliasing_warn(const struct profile_builder *builder)
{
	if (!builder->engines.by_source[RAW_SOURCE_TIMER]) {
		if (builder->profile->summary.path_ns)
			compare_streams(builder);
	} else if (watches_the_clock(builder)) {
		warning_advise(
			warning_add(&builder->profile->warnings, "timer_in_step",
				    "the program reads the clock often, and the timer engine "
				    "samples only on the kernel's tick, so work that is paced "
				    "by the clock may get biased shares."),
			"The perf engine has no such rhythm.");
	}
}
