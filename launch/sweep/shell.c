#include "sweep/shell.h"

#include "base/progress.h"
#include "base/system.h"
#include "base/text.h"
#include "job/sampling.h"
#include "sweep/pipelines.h"

#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#define SHELL "/bin/sh"

// This script runs the set-up, $1, and then the command, $2.
// - It clears its arguments, which scripts that the set-up sources would take for theirs.
// - It defines `module` if that is needed, because only bash inherits functions.
// - With -a, the set-up's variables reach the shell inside `record` too.
// - The last `exit` keeps the shell from becoming the command.
static const char shell_script[] =
	"crossprof_setup=$1 crossprof_command=$2; set --; "
	"case $crossprof_setup$crossprof_command in *module*) "
	"if ! command -v module >/dev/null && [ -r \"$MODULESHOME/init/sh\" ]; then "
	". \"$MODULESHOME/init/sh\" >&2; fi; esac; "
	"set -ea; eval \"$crossprof_setup\" >&2; set -e +a; eval \"$crossprof_command\"; exit";

static char *pipe_failures_path(const struct shell_command *command)
{
	return xformat("%s.pipes", command->errors);
}

static void export_variables(const void *argument)
{
	const struct shell_command *command = argument;
	setenv("PWD", command->folder, true);
	AUTO_FREE char *pipe_failures = pipe_failures_path(command);
	pipelines_export(pipe_failures);
	ARRAY_EACH(variable, command->variables)
		setenv(variable->name, variable->value, true);
	ARRAY_EACH(variable, command->own_variables)
		setenv(variable->name, variable->value, true);
}

struct error *shell_start(const struct shell_command *command, struct supervised *supervised)
{
	const int flags = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC;
	AUTO_CLOSE int output = open(command->output, flags, 0666);
	if (output < 0)
		return error_from_errno("cannot write %s", command->output);
	AUTO_CLOSE int errors = open(command->errors, flags, 0666);
	if (errors < 0)
		return error_from_errno("cannot write %s", command->errors);
	const char *setup = command->setup ? command->setup : "";
	AUTO_FREE char *text = pipelines_watch(command->text);
	const char *words[] = {"sh", "-c", shell_script, "sh", setup, text, NULL};
	struct subprocess shell = {
		.program = SHELL,
		.argv = (char **)words,
		.folder = command->folder,
		// With our stdin, mpirun would swallow the rest of a script that is piped to a
		// shell.
		.streams = (int[]){STREAM_DEV_NULL, output, errors},
		.prepare = export_variables,
		.argument = command,
	};
	AUTO_FREE char *pipe_failures = pipe_failures_path(command);
	unlink(pipe_failures);
	return supervisor_start(&shell, supervised);
}

void shell_conclude(const struct shell_command *command, struct command_result *result)
{
	AUTO_FREE char *pipe_failures = pipe_failures_path(command);
	int piped_status = pipelines_take_failure(pipe_failures);
	result->failed_in_pipeline = !result->status && piped_status;
	if (result->failed_in_pipeline)
		result->status = piped_status;
}

struct error *shell_run(const struct shell_command *command, struct command_result *result)
{
	*result = (struct command_result){0};
	const double start_s = clock_s(), limit_s = command->time_limit_s;
	struct supervised supervised = {0};
	TRY(shell_start(command, &supervised));
	while (!supervisor_has_ended(&supervised, &result->status)) {
		double left_s = limit_s ? start_s + limit_s - clock_s() : 1;
		if (supervised.stop_pipe >= 0 && (supervisor_stop_signal() || left_s <= 0)) {
			result->timed_out = !supervisor_stop_signal();
			supervisor_end(&supervised);
		}
		progress_tick();
		supervisor_wait(supervised.stop_pipe < 0 ? 1 : fmin(left_s, 1));
	}
	result->elapsed_s = clock_s() - start_s;
	shell_conclude(command, result);
	return NULL;
}

char *shell_wrap_run(const char *script, const char *command, const char *run,
		     const string_list *options)
{
	struct buffer text = {0};
	if (run) {
		AUTO_FREE char *crossprof = installed_path("bin/crossprof");
		buffer_add(&text, "exec ");
		buffer_add_shell_word(&text, crossprof);
		buffer_format(&text, " %s ", command);
		buffer_add_shell_word(&text, run);
		ARRAY_EACH(option, options) {
			buffer_add_char(&text, ' ');
			buffer_add_shell_word(&text, *option);
		}
		buffer_add(&text, " -- ");
	}
	AUTO_FREE char *watched = pipelines_watch(script);
	AUTO_FREE char *inner = xformat("exec 2>>\"$RUN_STDERR\"; %s", watched);
	buffer_add(&text, SHELL " -ec ");
	buffer_add_shell_word(&text, inner);
	return buffer_take(&text);
}
