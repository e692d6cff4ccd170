// How long a sweep's builds and runs have taken, from which the time that is left is estimated.
#pragma once

#include "sweep/state.h"

struct running_mean {
	double sum;
	uint32_t count;
};

struct step_times {
	struct running_mean build_s;
	struct running_mean run_s;
	struct running_mean *variant_run_s; // by variant
};

/** Begin with the times of the repeats that @state has. */
void step_times_init(struct step_times *times, const struct sweep_state *state);
void step_times_fini(struct step_times *times);

void step_times_add_build(struct step_times *times, double elapsed_s);
void step_times_add_run(struct step_times *times, uint32_t variant, double elapsed_s);

/** The time that a build is expected to take; NAN before the first. */
double step_times_build_s(const struct step_times *times);

/** The time that a run of @variant is expected to take; NAN before the first run of any. */
double step_times_run_s(const struct step_times *times, uint32_t variant);
