#include "job/launchers.h"

#include "base/files.h"
#include "base/text.h"
#include "job.h"
#include "job/agent.h"
#include "job/launcher_options.h"
#include "job/program.h"
#include "job/sampling.h"
#include "job/slurm.h"
#include "launcher_hook.h"

#define PRELOAD "LD_PRELOAD"

/** The word in which the option at @option gives LD_PRELOAD a value, or NULL. */
static char **find_preload_value(char **option)
{
	if (!option_is(*option, "env genv x") || !option[1])
		return NULL;
	if (starts_with(option[1], PRELOAD "="))
		return option + 1;
	return !option_is(*option, "x") && strcmp(option[1], PRELOAD) == 0 && option[2] ? option + 2
											: NULL;
}

/** The first of the words @argv that has a launcher's name, or NULL. */
static char **find_launcher(char **argv)
{
	for (; *argv; argv++)
		if (starts_with_any(name_without_ompi_prefix(base_name(*argv)),
				    "mpirun mpiexec orterun prterun prun"))
			return argv;
	return NULL;
}

void launcher_extend_preload_options(const char *collector, char **argv)
{
	char **launcher = find_launcher(argv);
	if (!launcher)
		return;
	EACH_OPTION(option, launcher) {
		char **value = find_preload_value(option);
		if (value && **value && !ends_with(*value, "=") && !strstr(*value, collector))
			*value = xformat("%s:%s", *value, collector);
	}
}

/** Add the words by which Hydra's @option, -env or -genv, passes our variables on. */
static void add_hydra_variables(string_list *words, char *option, bool with_preload)
{
	static char *const names[] = {SETTINGS_VARIABLE, PRELOAD};
	for (int i = 0; i < 1 + with_preload; i++) {
		ARRAY_PUSH(words, option);
		ARRAY_PUSH(words, names[i]);
		ARRAY_PUSH(words, getenv(names[i]));
	}
}

/** Hydra forwards the environment unless it is told not to. Returns the words to run. */
static char **amend_hydra(const char *collector, char **argv)
{
	launcher_extend_preload_options(collector, argv);
	// A library of the user's must reach the same ranks as without us, and no others.
	bool with_preload = compare_optional(getenv(PRELOAD), collector) == 0;
	EACH_OPTION(option, argv)
		with_preload &= !find_preload_value(option);

	string_list words = {0};
	ARRAY_PUSH(&words, argv[0]);
	if (compare_optional(getenv("HYDRA_ENV"), "none") == 0 ||
	    compare_optional(getenv("I_MPI_HYDRA_ENV"), "none") == 0)
		add_hydra_variables(&words, "-genv", with_preload);
	char **option = option_next(argv);
	for (char **word = argv + 1; *word; word++) {
		if (word == option && option_is(*word, "genvnone genvlist envnone envlist"))
			add_hydra_variables(&words, strchr(*word, 'g') ? "-genv" : "-env",
					    with_preload);
		if (word == option)
			option = option_next(option);
		ARRAY_PUSH(&words, *word);
	}
	ARRAY_PUSH(&words, NULL);
	return words.items;
}

static bool has_sibling(const char *executable, const char *name)
{
	AUTO_FREE char *path =
		xformat("%.*s%s", (int)(base_name(executable) - executable), executable, name);
	return path_exists(path);
}

static void restore_preload(void)
{
	const char *preload = getenv(HOOK_PRELOAD_VARIABLE);
	if (preload)
		setenv(PRELOAD, preload, true);
	unsetenv(HOOK_PRELOAD_VARIABLE);
}

/** An installation that was copied may have files where it had links, so siblings must tell. */
static bool is_named(const char *executable, const char *names, const char *daemon)
{
	const char *name = name_without_ompi_prefix(base_name(executable));
	AUTO_FREE char *renamed = xformat("ompi-%s", daemon);
	return is_one_of(name, strlen(name), names) &&
	       (has_sibling(executable, daemon) || has_sibling(executable, renamed));
}

static bool is_open_mpi_4(const char *executable)
{
	return is_named(executable, "orterun orted mpirun mpiexec", "orted");
}

/** Open MPI 5's own mpirun is not among these, since it only becomes prterun. */
static bool is_prrte(const char *executable)
{
	return is_named(executable, "prte prterun prun", "prted");
}

/** Returns the words to run. */
static char **amend(const char *executable, char **argv)
{
	const char *agent = getenv(HOOK_AGENT_VARIABLE), *text = getenv(SETTINGS_VARIABLE);
	static struct settings settings;
	bool is_recorded = agent && text && settings_parse(text, &settings);
	if (is_recorded && (is_open_mpi_4(executable) || is_prrte(executable)))
		agent_install(agent, text, is_prrte(executable) ? OPEN_MPI_5 : OPEN_MPI_4,
			      executable, argv);
	restore_preload();
	if (is_recorded && strcmp(base_name(executable), "srun") == 0) {
		AUTO_FREE char *folder = installed_path(COLLECTOR_FOLDER "/");
		slurm_forward_collector(folder, argv);
	}
	if (!is_recorded ||
	    !is_named(executable, "mpiexec.hydra mpirun mpiexec", "hydra_pmi_proxy"))
		return argv;
	AUTO_FREE char *collector = NULL;
	error_free(collector_find_for(&settings, &collector));
	return amend_hydra(collector, argv);
}

void launcher_amend_if_out_of_reach(const char *agent, const char *settings, char **argv)
{
	char **launcher = find_launcher(argv);
	bool changes_preload = false;
	for (char **word = argv; launcher && word < launcher; word++)
		changes_preload |= strstr(*word, PRELOAD) != NULL;
	AUTO_FREE char *found = changes_preload ? program_find(*launcher, getenv("PATH")) : NULL;
	AUTO_FREE char *executable = found ? realpath(found, NULL) : NULL;
	if (executable && is_open_mpi_4(executable))
		agent_install(agent, settings, OPEN_MPI_4, executable, launcher);
	else if (executable && (is_prrte(executable) || is_named(executable, "mpirun", "prted")))
		agent_install(agent, settings, OPEN_MPI_5, executable, launcher);
}

void launcher_exec(const char *executable, const char *path_as_run, char **argv)
{
	argv = amend(executable, argv);
	setenv(HOOK_DONE_VARIABLE, "1", true);
	// The path as it was run gives the process its name, which `ps` shows.
	AUTO_FREE char *real = realpath(path_as_run, NULL);
	execv(compare_optional(real, executable) == 0 ? path_as_run : executable, argv);
}
