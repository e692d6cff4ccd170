#include "sweep/environment.h"

#include "base/files.h"
#include "base/text.h"
#include "stored_sweep/file_notes.h"
#include "sweep/shell.h"

#include <sys/mman.h>
#include <unistd.h>

#define MAX_ENVIRONMENT_SIZE (16 << 20)

static bool read_after_setup(const struct plan *plan, const struct plan_build *build,
			     const char *build_dir, string_list *environment)
{
	// The environment may hold secrets, so it is kept off the disk.
	AUTO_CLOSE int memory = memfd_create("environment", MFD_CLOEXEC);
	AUTO_FREE char *output = xformat("/proc/self/fd/%d", memory);
	struct variable own = {.name = "BUILD_DIR", .value = build_dir};
	struct shell_command command = {
		.folder = plan->folder,
		.setup = build->scripts.setup,
		.text = "export PWD; /usr/bin/env -0",
		.variables = &build->variables,
		.own_variables = &(variable_list){.items = &own, .count = 1},
		.output = output,
		.errors = "/dev/null",
		.time_limit_s = plan->time_limit_s ? plan->time_limit_s : plan->build_time_limit_s,
	};
	struct command_result result = {0};
	AUTO_BUFFER struct buffer text = {0};
	struct error *error = shell_run(&command, &result);
	if (!error)
		error = file_read(output, MAX_ENVIRONMENT_SIZE, &text);
	bool is_read = !error && !result.status && text.length;
	error_free(error);
	for (size_t at = 0; is_read && at < text.length; at += strlen(text.bytes + at) + 1)
		ARRAY_PUSH(environment, xstrdup(text.bytes + at));
	return is_read;
}

bool environment_read(const struct sweep_state *state, uint32_t index, string_list *environment)
{
	const struct plan_build *build = &state->plan->builds.items[index];
	AUTO_FREE char *build_dir = state_build_dir(state, index);
	if (build->scripts.setup && read_after_setup(state->plan, build, build_dir, environment))
		return true;
	for (char **entry = environ; *entry; entry++)
		ARRAY_PUSH(environment, xstrdup(*entry));
	ARRAY_EACH(variable, &build->variables)
		environment_set(environment, variable->name, variable->value);
	environment_set(environment, "BUILD_DIR", build_dir);
	environment_set(environment, "PWD", state->plan->folder);
	return !build->scripts.setup;
}

void environment_set(string_list *environment, const char *name, const char *value)
{
	ARRAY_PUSH(environment, xformat("%s=%s", name, value));
}

const char *environment_get(const string_list *environment, const char *name)
{
	size_t length = strlen(name);
	for (uint32_t i = environment->count; i--;)
		if (starts_with(environment->items[i], name) &&
		    environment->items[i][length] == '=')
			return environment->items[i] + length + 1;
	return NULL;
}

char *environment_find_program(const string_list *environment, const char *name)
{
	const char *path = environment_get(environment, "PATH");
	const char *current = environment_get(environment, "PWD");
	AUTO_FREE char *folders = path && current ? xstrdup(path) : NULL;
	for (char *rest = folders; rest;) {
		AUTO_FREE char *folder = file_note_path(current, strsep(&rest, ":"));
		AUTO_FREE char *file = stored_path(folder, name);
		if (file_stamp(file) && access(file, X_OK) == 0)
			return TAKE(file);
	}
	return NULL;
}
