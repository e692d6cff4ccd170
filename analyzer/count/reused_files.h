// Noticing that a counting run reads a file which the recorded run wrote, such as a checkpoint,
// before it has written that file itself. It then starts from another state.
//
// The files below the working folder are watched from outside the job, so only what the processes
// on this host do is seen.
#pragma once

#include "base/memory.h"

struct reused_files {
	int events;        // an inotify descriptor, or -1
	string_list paths; // by watch descriptor; NULL where there is none
};

/**
 * Watch the files that were last written from @from_ns to @to_ns, both since 1970. Those of
 * crossprof's own runs are left out. If files cannot be watched, none will be found.
 */
void reused_files_init(struct reused_files *files, uint64_t from_ns, uint64_t to_ns);
void reused_files_fini(struct reused_files *files);

/** The first file that has been read before it was written, or NULL. */
const char *reused_files_find(const struct reused_files *files);
