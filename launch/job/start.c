#include "job/start.h"

#include "base/subprocess.h"
#include "base/system.h"
#include "base/text.h"
#include "job.h"
#include "job/agent.h"
#include "job/claim.h"
#include "job/launchers.h"
#include "job/program.h"
#include "job/sampling.h"
#include "job/slurm.h"
#include "launcher_hook.h"

#include <unistd.h>

static struct error *check_not_a_rank(const struct rank *rank, bool counts)
{
	// The shell of `srun --pty` has a rank too, and launches from there.
	if (!rank->size || strtol(rank->size, NULL, 10) < 2 || getenv("SLURM_PTY_PORT"))
		return NULL;
	return error_advise(error_new("`crossprof %s` was started as one of %s ranks",
				      counts ? "count" : "record", rank->size),
			    "%s",
			    counts ? "Put it in front of the launcher." : claim_launcher_remedy);
}

struct error *job_prepare(struct job *job, char **argv, const char *program, const char *folder,
			  bool with_agent)
{
	job->argv = argv;
	job->program = xstrdup(program);
	struct rank rank = rank_find(environ);
	TRY(check_not_a_rank(&rank, job->settings.counts));
	TRY(slurm_check_command(argv));
	TRY(collector_find_for(&job->settings, &job->library));
	if (with_agent)
		TRY(agent_find(&job->agent));
	TRY(sampling_set_run(&job->settings, folder));
	job->settings.recording = random_id();
	job->settings.home = sampling_place();
	job->settings.outer_rank = rank_digest(&rank);
	settings_format(&job->settings, job->settings_text);

	struct buffer command = {0};
	for (char **word = argv; *word; word++) {
		buffer_separate(&command, " ");
		buffer_add_shell_word(&command, *word);
	}
	job->command = buffer_take(&command);
	return NULL;
}

void job_fini(struct job *job)
{
	free(job->program);
	free(job->library);
	free(job->agent);
	free(job->command);
}

static void export_environment(const void *argument)
{
	const struct job *job = argument;
	if (job->agent)
		launcher_amend_if_out_of_reach(job->agent, job->settings_text, job->argv);
	if (!program_is_32_bit(job->program))
		sampling_export(job->library, job->settings_text);
	launcher_extend_preload_options(job->library, job->argv);
	unsetenv(HOOK_AGENT_VARIABLE);
	if (!job->agent)
		return;
	setenv(HOOK_AGENT_VARIABLE, job->agent, true);
	slurm_export();
}

int job_run(const struct job *job)
{
	AUTO_FREE char *stand_in = job->agent ? slurm_stand_in(job->argv[0]) : NULL;
	return subprocess_run((struct subprocess){
		.program = stand_in ? stand_in : job->program,
		.argv = job->argv,
		.prepare = export_environment,
		.argument = job,
	});
}
