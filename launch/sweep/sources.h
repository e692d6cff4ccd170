// What a build is made from. libcrossprof-watch.so logs the files that the build's processes open
// and execute, and this turns the log into the build's notes.
#pragma once

#include "stored_sweep/file_notes.h"
#include "sweep/state.h"

/** Write the notes of @build, which began at the file time @start_ns and has its records in @log.
 */
struct error *sources_note(const struct sweep_state *state, uint32_t build, const char *log,
			   uint64_t start_ns);
