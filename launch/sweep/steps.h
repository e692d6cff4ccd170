// The steps of a sweep. Each reports its own failure, with the end of its log, and sets the
// outcome. An error is something that stops the whole sweep, such as a full disk.
#pragma once

#include "sweep/state.h"

enum outcome {
	OUTCOME_DONE,
	OUTCOME_FAILED,
	OUTCOME_TIMED_OUT,
	OUTCOME_STOPPED, // by a signal to the sweep
};

struct step {
	struct sweep_state *state;
	enum outcome outcome;
	double elapsed_s;
	char *failure; // what failed and how, or NULL
};

static inline void step_fini(struct step *step)
{
	free(step->failure);
}

struct error *step_build(struct step *step, uint32_t build);
struct error *step_warm_up(struct step *step, uint32_t variant);

/** Record repeat @number, as part of @round and for @interim_test. */
struct error *step_run(struct step *step, uint32_t variant, uint32_t number, uint64_t round,
		       struct interim_test interim_test);

/** Count @variant, which has runs. The counts are kept only if the run passes `check`. */
struct error *step_count(struct step *step, uint32_t variant);

/** Run `check` or `metric` on a repeat that is done. */
struct error *step_post_run(struct step *step, uint32_t variant, uint32_t number,
			    enum post_run post_run);
