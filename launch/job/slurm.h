// srun forwards the environment, unless --export or SLURM_EXPORT_ENV restricts it, as a job script
// may at any time. So `record` puts a stand-in for srun (cli/srun_main.c) first in the job's PATH.
// A task prolog could do the same, but fails the job on a node that lacks crossprof.
#pragma once

#include "base/error.h"

/** The stand-in's path, if @command is the srun that PATH leads to; else NULL. */
char *slurm_stand_in(const char *command);

/** Put the stand-in first in this process's PATH, if that has an srun. */
void slurm_export(void);

/** Refuse a command that would only queue the job. */
struct error *slurm_check_command(char *const *argv);

// The stand-in calls the next two functions before it becomes srun.

/** Take the stand-in out of PATH, so that a site's wrapper that looks for srun does not find it. */
void slurm_leave_path(void);

/**
 * Add the collector and its settings to each export list, in srun's @argv or in a variable. The
 * collector's @folder ends in a slash. Doing this twice adds nothing more.
 */
void slurm_forward_collector(const char *folder, char **argv);
