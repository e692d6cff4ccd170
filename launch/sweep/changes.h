// Finding the builds and repeats whose files have changed since they were made.
//
// A file that any build or run of the sweep writes is no source and no input. A file that changed
// during just one run, and not during others, was edited by someone else.
#pragma once

#include "sweep/state.h"

enum change_scope {
	CHANGES_IN_SOURCES = 1,
	CHANGES_IN_INPUTS = 2,
	CHANGES_DRY_RUN = 4, // No set-up is run, and nothing is written.
};

/**
 * Make @state forget what is outdated, and say which files are the cause. The folder is left to
 * outdated_set_aside(). @scope is a set of enum change_scope. Unless it is a dry run, signals must
 * be held. Returns whether anything was forgotten.
 */
bool changes_find(struct sweep_state *state, unsigned scope);

/** Make @state forget @build and its repeats. */
void changes_forget_build(struct sweep_state *state, uint32_t build);
