// A step of a sweep: a build, a run, a `check` or `metric`, or a counting run. Each kind has a file
// step_KIND.h. A step reports its own failure, with the end of its log, and sets its outcome. It
// returns an error only for what stops the whole sweep, such as a full disk.
#pragma once

#include "sweep/state.h"

enum step_outcome {
	OUTCOME_DONE,
	OUTCOME_FAILED,
	OUTCOME_TIMED_OUT,
	OUTCOME_STOPPED, // by a signal to the sweep
};

struct step {
	struct sweep_state *state;
	enum step_outcome outcome;
	double elapsed_s;
	char *failure; // what failed and how, or NULL
};

static inline void step_fini(struct step *step)
{
	free(step->failure);
}

static inline bool step_has_failed(const struct step *step)
{
	return step->outcome == OUTCOME_FAILED || step->outcome == OUTCOME_TIMED_OUT;
}
