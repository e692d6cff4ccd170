// One of a sweep's commands, in `sh` after the set-up, with its output in files.
#pragma once

#include "sweep/plan.h"
#include "sweep/supervisor.h"

struct shell_command {
	const char *folder;
	const char *setup; // may be NULL
	const char *text;
	const variable_list *variables;
	const variable_list *own_variables;
	const char *output; // This file and the next are replaced. They may be the same.
	const char *errors;
	double time_limit_s;
};

/** Run @command to its end or its time limit. An error means that it could not be started. */
struct error *shell_run(const struct shell_command *command, struct command_result *result);

// These two are for a caller that does the waiting. The second completes the command's status.
struct error *shell_start(const struct shell_command *command, struct supervised *supervised);
void shell_conclude(const struct shell_command *command, struct command_result *result);

/**
 * Text that runs @script with its stderr in $RUN_STDERR, under @command, such as "record -o", with
 * @run and @options unless @run is NULL. The set-up's shell stays outside, so it is neither
 * profiled nor timed.
 */
char *shell_wrap_run(const char *script, const char *command, const char *run,
		     const string_list *options);
