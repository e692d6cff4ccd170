// The step that records a repeat of each of several variants, in turns.
#pragma once

#include "sweep/step.h"

/** What a variant's run needs, as far as its earlier runs have shown. Each is 0 if unknown. */
struct turn_needs {
	double command_s;
	uint64_t memory_bytes;
};

struct turn_member {
	uint32_t variant;
	uint32_t number;
	struct interim_test interim_test;
	struct turn_needs *needs; // They are brought up to date.
	struct step step;
};

/**
 * Run @members as @round, in @room_bytes of memory. If the round is cut short, as it is when they
 * turn out not to fit, every step's outcome is OUTCOME_STOPPED. An error says why the job cannot
 * take turns.
 */
struct error *step_turns(struct turn_member *members, uint32_t count, uint64_t round,
			 uint64_t room_bytes);
