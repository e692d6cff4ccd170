#include "sweep/shell.h"

#include "base/text.h"
#include "job/sampling.h"

#include <fcntl.h>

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

static void export_variables(const void *argument)
{
	const struct shell_command *command = argument;
	setenv("PWD", command->folder, true);
	ARRAY_EACH(variable, command->variables)
		setenv(variable->name, variable->value, true);
	ARRAY_EACH(variable, command->own_variables)
		setenv(variable->name, variable->value, true);
}

struct error *shell_run(const struct shell_command *command, struct command_result *result)
{
	const int flags = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC;
	AUTO_CLOSE int output = open(command->output, flags, 0666);
	if (output < 0)
		return error_from_errno("cannot write %s", command->output);
	AUTO_CLOSE int errors = open(command->errors, flags, 0666);
	if (errors < 0)
		return error_from_errno("cannot write %s", command->errors);
	const char *setup = command->setup ? command->setup : "";
	const char *words[] = {"sh", "-c", shell_script, "sh", setup, command->text, NULL};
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
	return supervisor_run(&shell, command->time_limit_s, result);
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
	AUTO_FREE char *inner = xformat("exec 2>>\"$RUN_STDERR\"; %s", script);
	buffer_add(&text, SHELL " -ec ");
	buffer_add_shell_word(&text, inner);
	return buffer_take(&text);
}
