// Making a run's profile.db from its raw files.
//
// Finishing is safe at any time, even while the job still writes or another finish runs. Raw files
// are removed only once the profile is in place and nothing more could be gained from them.
#pragma once

#include "base/error.h"
#include "finish/worker_pool.h"

#include <stdbool.h>

struct finish_options {
	bool merge;
	bool keep_raw;
	const struct worker_pool *pool; // NULL for this process's threads
	// These are beside those that `record` was given.
	string_list remark_folders;
	string_list source_folders;
};

enum finish_outcome {
	FINISH_DONE,     // the raw files are removed, unless keep_raw is set
	FINISH_KEPT_RAW, // the run may still grow, or a missing binary may turn up
	FINISH_ALREADY,  // there are no raw files, only a profile
	FINISH_NO_FILES, // with an error: no process was recorded
	FINISH_FAILED,
};

struct error *finish_run(const char *run, const struct finish_options *options,
			 enum finish_outcome *outcome);

/**
 * Finish @run if it has no profile, or raw files that the profile lacks. In a folder that cannot be
 * written to, *@profile is replaced by the path of a temporary file that lasts until exit.
 */
struct error *finish_if_needed(const char *run, char **profile);
