// Amending a launcher's options and variables so that its ranks get the collector on every host,
// while all that the user has set keeps its effect. See include/launcher_hook.h.
#pragma once

/**
 * Become the launcher at @executable, which was started as @path_as_run with @argv. This returns
 * only if that fails, with errno set.
 */
void launcher_exec(const char *executable, const char *path_as_run, char **argv);

/** Add @collector to each LD_PRELOAD that the options in @argv set, which would replace ours. */
void launcher_extend_preload_options(const char *collector, char **argv);

/**
 * In a command such as `env -u LD_PRELOAD mpirun`, no library of ours enters the launcher. Set the
 * @agent for it beforehand, in this process's environment and in @argv.
 */
void launcher_amend_if_out_of_reach(const char *agent, const char *settings, char **argv);
