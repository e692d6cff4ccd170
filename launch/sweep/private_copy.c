#include "sweep/private_copy.h"

#include "base/files.h"
#include "base/text.h"
#include "compiler/project_copy.h"
#include "compiler/variables.h"
#include "stored_sweep/file_notes.h"
#include "sweep/environment.h"

bool build_uses_stand_in(const struct plan_build *build)
{
	ARRAY_EACH(variable, &build->variables)
		if (is_one_of(variable->name, strlen(variable->name), STAND_IN_CHOICES))
			return build->scripts.build;
	return false;
}

const char *build_variable(const struct plan_build *build, const char *name)
{
	const char *value = "";
	ARRAY_EACH(variable, &build->variables)
		if (strcmp(variable->name, name) == 0)
			value = variable->value;
	return value;
}

/** A sweep file in a sweep's folder, such as best.yaml, has its project elsewhere. */
static bool is_sweep_folder(const char *folder)
{
	AUTO_FREE char *logs = stored_path(folder, STORED_BUILD_LOGS);
	return path_exists(logs);
}

struct error *private_copy_make(const struct sweep_state *state, uint32_t index, char **project)
{
	const struct plan *plan = state->plan;
	const struct plan_build *build = &plan->builds.items[index];
	AUTO(string_list_fini) string_list environment = {0};
	environment_read(state, index, &environment);
	const char *after_setup = environment_get(&environment, "PWD");
	AUTO_FREE char *build_dir = state_build_dir(state, index);
	AUTO_FREE char *real_build_dir = realpath(build_dir, NULL);
	AUTO_FREE char *own = realpath(plan->folder, NULL);
	if (!own || !real_build_dir)
		return error_from_errno("cannot find %s", own ? build_dir : plan->folder);
	AUTO_FREE char *entered = after_setup ? realpath(after_setup, NULL) : NULL;
	*project = xstrdup(entered && !path_is_within(entered, real_build_dir) ? entered : own);

	AUTO_ARRAY string_list folders = {0};
	ARRAY_PUSH(&folders, *project);
	if (!is_sweep_folder(own))
		ARRAY_PUSH(&folders, own);
	AUTO_BUFFER struct buffer scripts = {0};
	buffer_format(&scripts, "%s\n%s\n%s", build->scripts.build, build->scripts.run,
		      plan->check ? plan->check : "");
	ARRAY_EACH(variant, &plan->variants)
		ARRAY_EACH(variable, &variant->variables)
			if (variant->build == index)
				buffer_format(&scripts, "\n%s", variable->value);
	return project_copy_make(build_dir, &folders, scripts.bytes);
}

void private_copy_enter(const struct sweep_state *state, uint32_t index, struct interner *strings,
			struct shell_command *command)
{
	const struct plan *plan = state->plan;
	if (!build_uses_stand_in(&plan->builds.items[index]))
		return;
	AUTO_FREE char *build_dir = state_build_dir(state, index);
	AUTO_FREE char *root = stored_path(build_dir, PROJECT_COPY);
	AUTO_FREE char *own = realpath(plan->folder, NULL);
	AUTO_FREE char *word = shell_word(root);
	struct error *error = project_copy_refresh(build_dir);
	if (error) {
		// The command fails, since it would otherwise run on outdated files.
		AUTO_FREE char *cause = shell_word(error->cause);
		command->setup = intern_format(strings, "printf '%%s\\n' %s; exit 1", cause);
		error_free(error);
		return;
	}
	const char *folder = intern_format(strings, "%s%s", root, own ? own : plan->folder);
	if (path_is_folder(folder) && !(command->setup && is_sweep_folder(plan->folder)))
		command->folder = folder;
	// The set-up may go to the project by its absolute path.
	if (command->setup)
		command->setup = intern_format(
			strings,
			"%1$s\nif [ -d %2$s\"$(pwd -P)\" ]; then cd -P %2$s\"$(pwd -P)\"; fi",
			command->setup, word);
}
