#include "sweep/step_times.h"

#include <math.h>

static void mean_add(struct running_mean *mean, double value)
{
	mean->sum += value;
	mean->count++;
}

static double mean_or(struct running_mean mean, double otherwise)
{
	return mean.count ? mean.sum / mean.count : otherwise;
}

void step_times_init(struct step_times *times, const struct sweep_state *state)
{
	uint32_t count = state->plan->variants.count;
	*times = (struct step_times){.variant_run_s = xcalloc(count, sizeof *times->variant_run_s)};
	for (uint32_t variant = 0; variant < count; variant++)
		ARRAY_EACH(repeat, &state->variants[variant].repeats)
			if (repeat->is_done)
				step_times_add_run(times, variant, repeat->elapsed_s);
}

void step_times_fini(struct step_times *times)
{
	free(times->variant_run_s);
}

void step_times_add_build(struct step_times *times, double elapsed_s)
{
	mean_add(&times->build_s, elapsed_s);
}

void step_times_add_run(struct step_times *times, uint32_t variant, double elapsed_s)
{
	mean_add(&times->variant_run_s[variant], elapsed_s);
	mean_add(&times->run_s, elapsed_s);
}

double step_times_build_s(const struct step_times *times)
{
	return mean_or(times->build_s, NAN);
}

double step_times_run_s(const struct step_times *times, uint32_t variant)
{
	return mean_or(times->variant_run_s[variant], mean_or(times->run_s, NAN));
}
