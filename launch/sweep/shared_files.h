// Noticing that two runs which take turns write one file.
//
// Only one run works at a time, so what inotify reports after a turn was written by that run.
// Watched are the folders that the caller names, those that the runs work in, and any other file
// that a run is seen to hold open.
#pragma once

#include "base/interner.h"
#include "sweep/job_trees.h"

struct shared_files {
	int inotify;
	const char *root;   // The sweep's folder is left out, but for the folders that are named.
	struct map watched; // by watch: the number of its path in `paths`
	struct map writers; // by the number of a path: the job that wrote it
	struct interner paths;
};

/** @root, which is borrowed, has no links in it. */
void shared_files_init(struct shared_files *files, const char *root);
void shared_files_fini(struct shared_files *files);

/** Watch @folder and the nearest of those below it. */
void shared_files_watch_tree(struct shared_files *files, const char *folder);

/** Watch the folders that the processes of @job work in, and the files that they hold open. */
void shared_files_watch_job(struct shared_files *files, const struct job_tree *job);

/** Forget what was written since the last call. */
void shared_files_skip(struct shared_files *files);

/**
 * Charge what was written since the last call to @job. All jobs must be stopped or over. Returns
 * the path of a file that the job *@other has written too, or NULL.
 */
const char *shared_files_charge(struct shared_files *files, const struct job_trees *trees,
				uint32_t job, uint32_t *other);
