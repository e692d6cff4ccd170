// Whether `check` or `metric` read what this run wrote, or what was left by another.
//
// inotify tells which files the command opens, in the folders where a run is likely to write. A
// file's times tell which run wrote it, if any. One that no run wrote is an input, such as a
// reference or a script, and may be read beside the run's own output.
#pragma once

#include "sweep/shell.h"
#include "sweep/state.h"

struct files_read {
	int inotify;         // -1 if the system gives none, and then nothing is noticed
	string_list folders; // by watch descriptor
	uint32_t watched;
	bool is_partial; // Some folders are not watched, or events were lost.
	char *run_dir;
};

/** Start watching for @command, which reads the run in the folder @run_dir. */
void files_read_init(struct files_read *files, const struct sweep_state *state,
		     const struct shell_command *command, const char *run_dir);
void files_read_fini(struct files_read *files);

/**
 * After the command, a file that it should not have relied on, for the caller to free; or NULL.
 * That is one which another run than @own wrote. With @needs_output, it is also any data that the
 * command read without reading anything of the run's.
 */
char *files_read_find_stale(struct files_read *files, const struct sweep_state *state,
			    struct run_period own, bool needs_output);
