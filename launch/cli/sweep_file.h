// What the commands that run a sweep file share: `sweep` and `tune`.
#pragma once

#include "cli/options.h"
#include "sweep/plan.h"

/** Read the file at @path. Call plan_fini() whatever the result. */
struct error *sweep_file_read(struct plan *plan, const char *path);

/**
 * The folder is named after the @file and not the time, so that the same command resumes. Its name
 * ends with @suffix. The caller frees it.
 */
char *sweep_file_default_folder(const char *file, const char *suffix);

/** Take @folder for as long as *@lock is open. */
struct error *sweep_file_claim_folder(const char *folder, int *lock);

/** Print the comparison in @folder, and leave its page there. Returns the exit status. */
int sweep_file_print_results(const struct arguments *arguments, const struct plan *plan,
			     const char *folder);
