// The files that `run` names. They are noted before each repeat and looked at again after it,
// which tells the job's inputs from its outputs without watching the job.
#pragma once

#include "stored_sweep/file_notes.h"
#include "sweep/state.h"

/** Add the files that repeat @number of @variant names, given its build's @environment. */
void inputs_list(const struct sweep_state *state, uint32_t variant, uint32_t number,
		 const string_list *environment, string_list *paths);

/** Note the files as they are before repeat @number of @variant. */
void inputs_begin(struct sweep_state *state, uint32_t variant, uint32_t number,
		  struct file_notes *notes);

/** Mark in @notes what was written during the repeat, and save them in its folder. */
struct error *inputs_end(struct sweep_state *state, uint32_t variant, uint32_t number,
			 struct file_notes *notes);

/** The environment of @build, which is read once. NULL if its set-up fails. */
const string_list *inputs_environment(struct sweep_state *state, uint32_t build);

/** The path of a repeat's notes, for the caller to free. */
char *inputs_notes_path(const struct sweep_state *state, uint32_t variant, uint32_t number);
