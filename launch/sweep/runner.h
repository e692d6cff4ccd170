// Taking a sweep's steps one at a time. The runner announces each step with the time that is left,
// notes how it ended, and gives up a variant that keeps failing. Its callers choose the order.
//
// No step is taken after a signal to stop, and no variant runs once it is given up.
#pragma once

#include "sweep/backlog.h"
#include "sweep/step_times.h"
#include "sweep/step_turns.h"

/** What one variant has done since the sweep was started or resumed. */
struct variant_runs {
	uint32_t warm_ups;
	uint32_t last_number; // This is the highest repeat that was tried in a new round.
	uint32_t failures_in_a_row;
	struct turn_needs needs;
	bool is_awaited;   // A run of the present round has succeeded, and needs this baseline.
	bool awaits_count; // This is set once the timed runs are over.
};

struct runner {
	struct sweep_state *state;
	struct backlog backlog; // It dates from the start of the round, less what has run since.
	struct variant_runs *variants;
	uint32_t builds_left;
	uint32_t steps_begun;
	uint32_t later_steps; // A caller that has more to do after this plan adds these two to what
			      // is left.
	double later_s;
	struct step_times times;
	string_list failures; // These are the names of the steps that failed.
};

void runner_init(struct runner *runner, struct sweep_state *state);
void runner_fini(struct runner *runner);

/** Work out the backlog again from the state. */
void runner_update_backlog(struct runner *runner);

bool runner_can_run(const struct runner *runner, uint32_t variant);

/** Make the build at @index, unless the folder has it. If it fails, its variants are given up. */
struct error *runner_build(struct runner *runner, uint32_t index);

/** See that @variant has had @count warm-ups. */
struct error *runner_warm_up(struct runner *runner, uint32_t variant, uint32_t count);

/** Run repeat @number of @variant as part of @round, with its `check` and `metric`. */
struct error *runner_run(struct runner *runner, uint32_t variant, uint32_t number, uint64_t round);

/**
 * Run @members, which have their variants and numbers, in turns as @round. A round that is cut
 * short does not count as an attempt.
 */
struct error *runner_run_in_turns(struct runner *runner, struct turn_member *members,
				  uint32_t count, uint64_t round, uint64_t room_bytes);

/** Run `check` and `metric` on a repeat that is done, unless it has had them. */
struct error *runner_check_and_measure(struct runner *runner, uint32_t variant, uint32_t number);

/** Make the counting run of @variant, if it awaits one. */
struct error *runner_count(struct runner *runner, uint32_t variant);
