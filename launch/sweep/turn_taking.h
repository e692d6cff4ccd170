// Running several recorded commands at once, of which only one works at a time.
//
// Noise comes in spells of about a second, so runs that take short turns meet the same noise. Each
// run has a clock of its own (turn_clock.h), which goes only in its turns. A round has three parts:
//
// 1. Each run in turn does its set-up, and is stopped when `record` starts its command.
// 2. The run that has done the least share of its expected time gets the next turn, so that all end
//    together. A turn goes on while the run is blocked (job_sleep.h).
// 3. Once every command has ended, each `record` in turn finishes its profile.
#pragma once

#include "stored_sweep/contents.h"
#include "sweep/shell.h"

struct turn_run {
	const char *name;
	const struct shell_command *command; // It runs `record`, and has TURN_CLOCK_VARIABLE set.
	const char *folder;     // It is new, and its name is in the environment of the whole job.
	const char *clock_path; // The file is made and removed here.
	const char *build_dir;
	double expected_s; // how long `record`'s command will take, or NAN

	// The rest is the outcome.
	struct command_result result; // The time is its own.
	double command_s;             // 0 if `record`'s command did not end
	uint64_t peak_bytes;
	struct stored_turns turns;
};

struct turn_round {
	struct turn_run *runs;
	uint32_t count;
	double turn_s;       // 0 to choose it from the length of the runs
	uint64_t room_bytes; // what the runs may use together
	const char *root;    // the sweep's folder

	enum {
		TURNS_COMPLETE,
		TURNS_INTERRUPTED, // by a signal to stop, or by Ctrl-Z
		TURNS_OUT_OF_ROOM,
	} outcome;
};

/**
 * Run @round. Signals must be held. An error says why these runs cannot take turns. However it
 * ends, no process is left stopped. Ctrl-Z ends the runs first, and then suspends the caller.
 */
struct error *turns_take(struct turn_round *round);
