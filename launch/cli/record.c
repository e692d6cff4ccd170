#include "base/files.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/sampling_options.h"
#include "cli/summary.h"
#include "job/claim.h"
#include "job/command_watch.h"
#include "job/host.h"
#include "job/leftovers.h"
#include "job/own_clock.h"
#include "job/program.h"
#include "job/start.h"
#include "raw/run.h"

#include <errno.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

struct recording {
	const struct arguments *arguments;
	char *run;
	struct manifest manifest;
	struct job job;
	struct turn_clock *clock; // NULL unless the run takes turns
};

static void recording_fini(struct recording *recording)
{
	free(recording->run);
	job_fini(&recording->job);
	manifest_fini(&recording->manifest);
}

static char *default_name(void)
{
	char name[64];
	struct tm fields;
	time_t now = time(NULL);
	do {
		strftime(name, sizeof name, "crossprof-%Y%m%d-%H%M%S", localtime_r(&now, &fields));
		now++;
	} while (path_exists(name));
	return xstrdup(name);
}

static struct error *check_engine(enum engine engine)
{
	int failure = engine == ENGINE_TIMER ? 0 : host_try_perf(false);
	if (!failure || (engine == ENGINE_AUTO && host_timers_are_harmless()))
		return NULL;
	AUTO_FREE char *obstacle = host_perf_obstacle(failure);
	if (engine == ENGINE_PERF)
		return error_advise(error_new("the perf engine cannot run here: %s", obstacle),
				    "Leave --engine out, to fall back on the timer. `crossprof "
				    "doctor` says more.");
	// The job may run on other hosts, so this is no reason to stop it.
	AUTO_FREE char *cause = xformat("%s, and this kernel's timers can interrupt system calls, "
					"so nothing will be sampled on this host.",
					obstacle);
	warn(cause, "Add --engine timer to accept that risk.");
	return NULL;
}

/** Do everything that can fail before the run's folder is touched. */
static struct error *prepare(struct recording *recording, const char *program)
{
	TRY(own_clock_adopt(&recording->clock));
	recording->job.settings.takes_turns = recording->clock;
	TRY(job_prepare(&recording->job, recording->arguments->words.items, program, recording->run,
			!option_value(recording->arguments, "--no-agent")));
	TRY(check_engine(recording->job.settings.engine));
	recording->manifest.command = xstrdup(recording->job.command);
	recording->manifest.program = realpath(program, NULL);
	recording->manifest.job_folder = path_absolute(".");
	return NULL;
}

static struct error *explain_obstacle(const char *program, enum unrecorded_reason reason)
{
	struct unrecorded_words words = unrecorded_words(reason);
	return error_advise(
		error_new("nothing was recorded: %s %s, so the collector %s it", program,
			  words.fact,
			  reason == UNRECORDED_LAUNCH_TOOL ? "did not sample" : "cannot enter"),
		"%s", words.remedy);
}

static struct error *explain_empty_run(const struct recording *recording)
{
	AUTO(unrecorded_list_fini) unrecorded_list unrecorded = {0};
	run_list_unrecorded(recording->run, &unrecorded);
	ARRAY_EACH(program, &unrecorded)
		if (!program->may_be_transport)
			return explain_obstacle(program->path, program->reason);
	// A launcher on another host leaves no note, but the program may be among its words.
	ARRAY_EACH(word, &recording->arguments->words) {
		AUTO_FREE char *program = program_find(*word, getenv("PATH"));
		if (program && program_obstacle(program))
			return explain_obstacle(*word, program_obstacle(program));
	}
	if (recording->manifest.leftovers.count)
		return error_advise(error_new("nothing was recorded yet: the command has ended, "
					      "but %s is still running",
					      recording->manifest.leftovers.items[0].name),
				    "Once that has ended, run `crossprof finish`.");
	const char *agent_remedy = recording->job.agent
					   ? "\nIf Open MPI did not find its agent, a host lacks "
					     "crossprof-exec: install "
					     "crossprof there at the same path, or add --no-agent."
					   : "";
	if (recording->manifest.status)
		return error_advise(
			error_new("nothing was recorded: the command failed with status %d before "
				  "any program was sampled",
				  recording->manifest.status),
			"Mend that, and record again with --force.%s", agent_remedy);
	const struct settings *settings = &recording->job.settings;
	if (settings->ranks[0] || settings->delay_ms || settings->paused)
		return error_advise(error_new("nothing was recorded: nothing that ran was among "
					      "what --ranks, --delay and --paused chose"),
				    "Check them against the job's size, its length and its calls "
				    "of MPI_Pcontrol.");
	AUTO_FREE char *remark = unrecorded.count
					 ? xformat(" %s %s.", unrecorded.items[0].path,
						   unrecorded_words(UNRECORDED_ENVIRONMENT).fact)
					 : xstrdup("");
	return error_advise(
		error_new("nothing was recorded: no program wrote any samples"),
		"Shells, launchers and very short programs are not sampled.%s\n"
		"If the job ran on other hosts, they need its environment, and crossprof at the "
		"same path.\n"
		"Where the run's folder is not shared, copy its raw/ from each host into this one, "
		"and run `crossprof finish`.%s",
		remark, agent_remedy);
}

static bool has_raw_bytes(const char *run)
{
	AUTO(string_list_fini) string_list names = {0};
	error_free(run_list_raw(run, &names));
	ARRAY_EACH(name, &names) {
		AUTO_FREE char *path = xformat("%s/%s", run, *name);
		struct stat status;
		if (stat(path, &status) == 0 && status.st_size)
			return true;
	}
	return false;
}

static struct error *finish_recording(const struct recording *recording)
{
	if (!run_has_raw(recording->run))
		return error_advise(
			error_new("nothing was recorded: %s was removed while the job ran",
				  recording->run),
			"Record to a folder that the job does not clean up.");
	// What keeps us from writing is likely what kept the job's processes from it.
	struct error *obstacle = manifest_write(recording->run, &recording->manifest);
	if (obstacle && !has_raw_bytes(recording->run))
		return error_advise(error_wrap(obstacle, "nothing was recorded"),
				    "Record to a folder that the job leaves writable.");
	error_free(obstacle);
	struct finish_options options = {.keep_raw =
						 option_value(recording->arguments, "--keep-raw")};
	enum finish_outcome outcome;
	struct error *error = finish_run(recording->run, &options, &outcome);
	if (outcome == FINISH_NO_FILES) {
		error_free(error);
		return explain_empty_run(recording);
	}
	return error ? error : summary_print(recording->run, "recorded", outcome);
}

static int run(const struct arguments *arguments)
{
	char **argv = arguments->words.items;
	if (!arguments->words.count)
		return usage_error(arguments,
				   error_advise(error_new("there is no command to record"),
						"Put it after --, as in: crossprof record -o gcc "
						"-- mpirun -n 64 ./solver"));
	AUTO(recording_fini) struct recording recording = {.arguments = arguments};
	struct error *error = sampling_parse(arguments, &recording.job.settings);
	if (error || (error = search_folders_parse(arguments, &recording.manifest.remark_folders,
						   &recording.manifest.source_folders)))
		return usage_error(arguments, error);
	AUTO_FREE char *program = program_find(argv[0], getenv("PATH"));
	if (!program)
		return report_cannot_run(argv[0]);

	const char *name = option_value(arguments, "--output");
	recording.run = name ? xstrdup(name) : default_name();
	struct claim claim;
	if ((error = prepare(&recording, program)) ||
	    (error = claim_run(recording.run, option_value(arguments, "--force"), &claim)))
		return report_error(error, STATUS_FAILED);
	if ((error = manifest_write(recording.run, &recording.manifest)) ||
	    (error = own_clock_start_command(recording.clock, recording.run))) {
		claim_undo(recording.run, &claim);
		return report_error(error_advise(error, "Give -o a folder with room."),
				    STATUS_FAILED);
	}

	struct command_watch watch;
	command_watch_start(&watch, recording.clock);
	int status = job_run(&recording.job);
	command_watch_stop(&watch, &recording.manifest.times);
	own_clock_end_command(recording.clock, recording.run);
	if (status < 0) {
		claim_undo(recording.run, &claim);
		errno = -status;
		return report_cannot_run(argv[0]);
	}
	// From here on, the command's status must get through even if our stderr is a closed pipe.
	signal(SIGPIPE, SIG_IGN);
	recording.manifest.ended = true;
	recording.manifest.status = status;
	leftovers_note(recording.job.settings_text, &recording.manifest);
	int own_status = report_error(finish_recording(&recording), STATUS_FAILED);
	return status ? status : own_status;
}

static const struct option_spec options[] = {
	{"--output", "-o", "RUN", "the run's folder (crossprof-YYYYMMDD-HHMMSS)"},
	{"--force", NULL, NULL, "replace an earlier run of that name"},
	{"--keep-raw", NULL, NULL, "keep the raw files after finishing"},
	REMARKS_OPTION,
	SOURCES_OPTION,
	{"--no-agent", NULL, NULL,
	 "leave the launchers' agents and export lists\nalone; ranks on other hosts may be "
	 "missed"},
	{0},
};

const struct command record_command = {
	.name = "crossprof record",
	.summary = "run a job and sample every thread of every rank",
	.example = "crossprof record -o gcc -- mpirun -n 64 ./solver input",
	.usage = "[OPTION]... -- COMMAND...",
	.details = "Run COMMAND, which may be a launcher, a job script or a plain program, and\n"
		   "write its profile to RUN. Its input, output, signals and exit status pass\n"
		   "through untouched.",
	.options = {options, sampling_options},
	.takes_command = true,
	.run = run,
};
