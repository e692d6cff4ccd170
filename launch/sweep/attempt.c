#include "sweep/attempt.h"

#include "base/console.h"
#include "base/files.h"
#include "base/progress.h"
#include "base/text.h"
#include "sweep/private_copy.h"

#include <signal.h>
#include <unistd.h>

#define SHOWN_LINES 15
#define SHOWN_SIZE 4096

static void set_variable(struct attempt *attempt, const char *name, const char *value)
{
	ARRAY_PUSH(&attempt->own_variables, (struct variable){.name = name, .value = value});
}

void attempt_init(struct attempt *attempt, struct step *step, uint32_t build)
{
	const struct plan *plan = step->state->plan;
	const struct plan_build *planned = &plan->builds.items[build];
	*attempt = (struct attempt){
		.step = step,
		.command = {.folder = plan->folder,
			    .setup = planned->scripts.setup,
			    .variables = &planned->variables,
			    .own_variables = &attempt->own_variables,
			    .time_limit_s = plan->time_limit_s},
	};
	set_variable(attempt, "BUILD_DIR",
		     attempt_keep(attempt, state_build_dir(step->state, build)));
	private_copy_enter(step->state, build, &attempt->strings, &attempt->command);
}

void attempt_fini(struct attempt *attempt)
{
	interner_fini(&attempt->strings);
	free(attempt->own_variables.items);
}

const char *attempt_keep(struct attempt *attempt, char *string)
{
	return intern_owned(&attempt->strings, string);
}

const char *attempt_path(struct attempt *attempt, const char *folder, const char *name)
{
	return attempt_keep(attempt, stored_path(folder, name));
}

void attempt_set_run_variables(struct attempt *attempt, const struct plan_variant *variant,
			       uint32_t number, const char *folder)
{
	attempt->command.variables = &variant->variables;
	set_variable(attempt, "SWEEP_VARIANT", variant->name);
	set_variable(attempt, "SWEEP_REPEAT", ATTEMPT_TEXT(attempt, "%u", number));
	set_variable(attempt, "RUN_DIR", folder);
	set_variable(attempt, "RUN_STDOUT", attempt_path(attempt, folder, STORED_STDOUT));
	set_variable(attempt, "RUN_STDERR", attempt_path(attempt, folder, STORED_STDERR));
}

void attempt_fail(struct attempt *attempt, const char *how)
{
	progress_clear();
	say("crossprof: error: %s %s", attempt->what, how);
	attempt->step->failure = valid_utf8(ATTEMPT_TEXT(attempt, "%s %s", attempt->what, how));
	attempt->step->outcome = attempt->result.timed_out ? OUTCOME_TIMED_OUT : OUTCOME_FAILED;
}

void attempt_conclude(struct attempt *attempt)
{
	struct step *step = attempt->step;
	step->elapsed_s = attempt->result.elapsed_s;
	step->outcome = OUTCOME_DONE;
	int status = attempt->result.status, signo = status - STATUS_SIGNAL_BASE;
	// Status 0 proves nothing after a signal: a batch system signals the job too, which may
	// then end early.
	if (supervisor_stop_signal()) {
		step->outcome = OUTCOME_STOPPED;
	} else if (attempt->result.timed_out) {
		AUTO_FREE char *limit = duration_text(attempt->command.time_limit_s);
		attempt_fail(attempt,
			     ATTEMPT_TEXT(attempt, "was ended at the time limit of %s", limit));
	} else if (attempt->result.failed_in_pipeline) {
		attempt_fail(attempt,
			     ATTEMPT_TEXT(attempt, "failed with status %d in a pipeline", status));
	} else if (signo > 0 && signo < SIGRTMIN) {
		attempt_fail(attempt, ATTEMPT_TEXT(attempt, "failed with status %d (%s)", status,
						   strsignal(signo)));
	} else if (status) {
		attempt_fail(attempt, ATTEMPT_TEXT(attempt, "failed with status %d", status));
	}
}

struct error *attempt_execute(struct attempt *attempt)
{
	TRY(shell_run(&attempt->command, &attempt->result));
	attempt_conclude(attempt);
	return NULL;
}

const char *attempt_path_as_typed(struct attempt *attempt, const char *path)
{
	const struct sweep_state *state = attempt->step->state;
	return ATTEMPT_TEXT(attempt, "%s%s", state->folder,
			    path + strlen(state->root) + ends_with(state->folder, "/"));
}

/** Print the last lines of the file at @path. False if it has none. */
static bool log_show_end(const char *path)
{
	AUTO_CLOSE int fd = file_open_regular(path);
	char text[SHOWN_SIZE + 1];
	off_t size = lseek(fd, 0, SEEK_END);
	ssize_t length = pread(fd, text, SHOWN_SIZE, size > SHOWN_SIZE ? size - SHOWN_SIZE : 0);
	while (length > 0 && strchr(" \t\r\n", text[length - 1]))
		length--;
	if (length <= 0)
		return false;
	text[length] = '\0';

	ssize_t start = length;
	for (int lines = 0; start > 0; start--) {
		char *c = &text[start - 1];
		if (*c == '\n' && ++lines == SHOWN_LINES)
			break;
		if (strchr("\t\r", *c)) // This matches a NUL too.
			*c = ' ';
	}
	say("  The end of %s:", path);
	for (char *rest = text + start; rest;)
		say("  | %s", strsep(&rest, "\n"));
	return true;
}

bool attempt_show_log(struct attempt *attempt, const char *path)
{
	return log_show_end(attempt_path_as_typed(attempt, path));
}
