// Telling the files of the user's project from others.
#pragma once

#include "sweep/state.h"

// A search of the project for sources gives up after this many files.
#define MAX_PROJECT_FILES 50000

/** Whether the file at @path is the sweep file, or lies in the sweep's folder. */
bool path_is_sweeps_own(const struct sweep_state *state, const char *path);

/** Whether @path has the name of a source, a header or a build tool's file. */
bool path_has_source_name(const char *path);
