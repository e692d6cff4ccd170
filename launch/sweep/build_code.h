// Telling whether two builds give their runs the same thing to run. Every doubt counts as a
// difference, since builds that are taken for the same get no verdict.
#pragma once

#include "stored_sweep/file_notes.h"
#include "sweep/state.h"

/** Add the files below @build_dir, without CMake's own. False if there are too many. */
bool build_code_list_products(const char *build_dir, string_list *paths);

/** A digest of the programs and shared libraries below @build_dir; 0 if it has none. */
uint64_t build_code_digest(const char *build_dir);

/**
 * A text that is equal for builds with the same machine code, the same other files for the runs,
 * and the same values of the variables that may reach a run. It is empty if that cannot be told.
 * @sources are the build's notes. The caller frees the text.
 */
char *build_code_key(const struct sweep_state *state, uint32_t build,
		     const string_list *environment, const struct file_notes *sources);

/** Add the files that `run` names in any variant of @build. */
void build_code_list_run_files(const struct sweep_state *state, uint32_t build,
			       const string_list *environment, string_list *paths);
