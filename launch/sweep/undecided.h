// Whether a sweep goes on once it has made the runs that it had planned.
#pragma once

#include "sweep/backlog.h"

/**
 * Compare the results as `compare` would, and give each undecided variant its next interim test,
 * within `max-repeats`. @backlog has no runs left. *@undecided counts those variants.
 */
struct error *undecided_extend(struct sweep_state *state, const struct backlog *backlog,
			       uint32_t *undecided);

/** Tell the user of `turns`, if the sweep has ended undecided and they would suit it. */
void undecided_suggest_turns(const struct sweep_state *state);
