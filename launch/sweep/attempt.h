// One shell command of a step: its variables, running it, and telling the user how it failed.
#pragma once

#include "sweep/shell.h"
#include "sweep/step.h"

struct attempt {
	struct step *step;
	struct interner strings;
	const char *what; // Messages call the command this, as in "repeat 2 of gcc".
	variable_list own_variables;
	struct shell_command command; // The caller sets its text and its output files.
	struct command_result result;
};

/** Prepare a command with the set-up and the variables of @build. */
void attempt_init(struct attempt *attempt, struct step *step, uint32_t build);
void attempt_fini(struct attempt *attempt);

// These three give a string that lasts as long as the attempt. attempt_keep() frees @string.
#define ATTEMPT_TEXT(attempt, ...) intern_format(&(attempt)->strings, __VA_ARGS__)
const char *attempt_keep(struct attempt *attempt, char *string);
const char *attempt_path(struct attempt *attempt, const char *folder, const char *name);

/** Give the command the variables of repeat @number of @variant, whose files are in @folder. */
void attempt_set_run_variables(struct attempt *attempt, const struct plan_variant *variant,
			       uint32_t number, const char *folder);

/** Run the command, and set the outcome of the step. */
struct error *attempt_execute(struct attempt *attempt);

/** Set the outcome of the step from the result of a command that the caller has run. */
void attempt_conclude(struct attempt *attempt);

/** Fail the step, and say so. @how continues a sentence that begins with the attempt's `what`. */
void attempt_fail(struct attempt *attempt, const char *how);

/** @path, which is in the sweep's folder, as the user would type it. */
const char *attempt_path_as_typed(struct attempt *attempt, const char *path);

/** Print the last lines of the log at @path. False if it has none. */
bool attempt_show_log(struct attempt *attempt, const char *path);
