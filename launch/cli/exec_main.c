// crossprof-exec: runs inside the launcher, once for each rank, and becomes the rank's program.
// Open MPI starts it as an agent, with the settings that `record` made. It also amends the
// options of the job's launchers; see include/launcher_hook.h.

#include "base/files.h"
#include "base/system.h"
#include "base/text.h"
#include "cli/messages.h"
#include "cli/sampling_options.h"
#include "job/agent.h"
#include "job/launchers.h"
#include "job/program.h"
#include "job/sampling.h"
#include "launcher_hook.h"
#include "profile/profile.h"
#include "raw/run.h"
#include "raw_format.h"

#include <errno.h>
#include <unistd.h>

/** A rank that cannot be profiled still runs. */
static void warn_and_go_on(struct error *error)
{
	say("crossprof: warning: %s", error->cause);
	say("  The program runs unprofiled. %s",
	    error->remedy ? error->remedy : "Give -o a folder that every host can write to.");
	error_free(error);
}

/** Open MPI looks for a program in its --path, then in $PATH, then in the working folder. */
static char *find_as_open_mpi_does(const char *name)
{
	const char *first = getenv("OMPI_exec_path");
	const char *path = getenv("PATH");
	AUTO_FREE char *folders =
		xformat("%s%s%s:.", first ? first : "", first ? ":" : "", path ? path : ".");
	return program_find(name, folders);
}

static int exec_program(const struct arguments *arguments, const char *settings, bool as_agent)
{
	char **argv = arguments->words.items;
	AUTO_FREE char *program =
		as_agent ? find_as_open_mpi_does(argv[0]) : program_find(argv[0], getenv("PATH"));
	if (!program)
		return report_cannot_run(argv[0]);

	AUTO_FREE char *collector = NULL;
	static struct settings given;
	if (settings)
		settings_parse(settings, &given);
	struct error *error = settings ? collector_find_for(&given, &collector) : NULL;
	struct unrecorded_words obstacle = unrecorded_words(
		settings && !as_agent ? program_obstacle(program) : UNRECORDED_NONE);
	if (!error && obstacle.fact)
		error = error_advise(error_new("%s %s, so the collector cannot enter it", argv[0],
					       obstacle.fact),
				     "%s", obstacle.remedy);
	if (error)
		warn_and_go_on(error);
	if (collector && !error && !program_is_32_bit(program))
		sampling_export(collector, settings);
	execvp(program, argv);
	return report_cannot_run(argv[0]);
}

static int run(const struct arguments *arguments)
{
	if (!arguments->words.count)
		return usage_error(arguments, error_new("there is no program to run after --"));
	if (option_value(arguments, "--settings")) {
		AUTO_FREE char *given = agent_settings(option_value(arguments, "--settings"));
		return exec_program(arguments, given, true);
	}

	static struct settings settings;
	const char *folder = option_value(arguments, "--output");
	struct error *error =
		folder ? sampling_parse(arguments, &settings)
		       : error_new("-o RUN is needed, so that every rank has the same folder");
	if (error)
		return usage_error(arguments, error);

	AUTO_FREE char *profile = xformat("%s/" RUN_PROFILE, folder);
	AUTO_FREE char *kept = xformat("%s/" RAW_KEPT_FOLDER, folder);
	if (path_exists(profile) && !path_exists(kept))
		return report_error(
			error_advise(error_new("%s already holds a finished run", folder),
				     "Choose another name with -o, or remove it."),
			STATUS_FAILED);
	if ((error = sampling_set_run(&settings, folder)) || (error = folder_make(kept))) {
		warn_and_go_on(error);
		return exec_program(arguments, NULL, false);
	}
	settings.instance = random_id();
	static char text[SETTINGS_MAX_TEXT];
	settings_format(&settings, text);
	return exec_program(arguments, text, false);
}

static const struct option_spec options[] = {
	{"--output", "-o", "RUN", "the run's folder, the same for every rank"},
	{"--settings", NULL, "TEXT", NULL},
	{0},
};

static const struct command command = {
	.name = "crossprof-exec",
	.example = "mpirun -n 64 crossprof-exec -o gcc -- ./solver input\n"
		   "crossprof finish gcc",
	.usage = "-o RUN [OPTION]... -- PROGRAM...",
	.details = "Profile one rank, from inside a launcher that passes no environment on.\n"
		   "Where it does, `crossprof record` is simpler.",
	.options = {options, sampling_options},
	.takes_command = true,
	.run = run,
};

int main(int argc, char **argv)
{
	if (argc == 2 && strcmp(argv[1], "--version") == 0)
		return puts("crossprof " CROSSPROF_VERSION) < 0;
	if (argc > 4 && strcmp(argv[1], HOOK_OPTION) == 0) {
		launcher_exec(argv[2], argv[3], argv + 4);
		return report_cannot_run(argv[2]);
	}
	return command_main(&command, argv + (argc > 0));
}
