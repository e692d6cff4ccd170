#include "base/files.h"
#include "base/system.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "compare/table.h"
#include "compare/table_build.h"
#include "compare/variants/load.h"
#include "count/plan_file.h"
#include "count/reused_files.h"
#include "count/totals.h"
#include "job/count_folder.h"
#include "job/leftovers.h"
#include "job/program.h"
#include "job/start.h"
#include "profile/reader.h"
#include "profile/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <unistd.h>

struct count_run {
	const char *name; // of the run, as typed
	char *path;       // of the profile that gets the counts
	struct count_folder folder;
	uint64_t first_ns; // The recorded runs lie between these two times, since 1970.
	uint64_t last_ns;
	struct reused_files reused_files;
	struct profile profile;
	uint32_t stored_functions; // Counting adds to these two lists of the profile.
	uint32_t stored_frames;
	struct recorded_job recorded;
	struct counting counting;
	struct job job;
};

static void count_run_fini(struct count_run *run)
{
	count_folder_fini(&run->folder);
	reused_files_fini(&run->reused_files);
	job_fini(&run->job);
	counting_fini(&run->counting);
	recorded_job_fini(&run->recorded);
	profile_fini(&run->profile);
	free(run->path);
}

/** Find the time in which any of the recorded runs may have written files. */
static void find_recorded_time(struct count_run *run, const variant_list *variants)
{
	run->first_ns = UINT64_MAX;
	ARRAY_EACH(each, &variants->runs) {
		const struct profile_summary *summary = &each->profile.summary;
		uint64_t end_ns = summary->date_ns + (summary->wall_ns > summary->timeline_ns
							      ? summary->wall_ns
							      : summary->timeline_ns);
		if (summary->date_ns && summary->date_ns < run->first_ns)
			run->first_ns = summary->date_ns;
		run->last_ns = end_ns > run->last_ns ? end_ns : run->last_ns;
	}
}

/** Among repeats, the one that has counts already keeps them; else the first gets them. */
static struct error *choose_profile(struct count_run *run)
{
	AUTO(variant_list_fini) variant_list variants = variant_list_new();
	TRY(variants_add(&variants, run->name));
	if (variants.count != 1 || variants.runs.items[0].imported)
		return error_advise(
			error_new("%s is not a run, or a folder of one build's repeats", run->name),
			"In a sweep, name one variant's folder, or add `count: true` to its file.");
	const struct run *counted = variant_counted_run(&variants, 0);
	run->path = xstrdup((counted ? counted : variants.runs.items)->path);
	// An unfinished run that may not be written to has been finished into a temporary file.
	if (path_is_folder(run->name) && strcmp(base_name(run->path), RUN_PROFILE) != 0)
		return error_advise(
			error_new("%s is read-only, so it cannot take counts", run->name),
			COUNT_FOLDER_REMEDY);
	find_recorded_time(run, &variants);
	return profile_load(run->path, &run->profile);
}

/** The descriptors that stay open across an exec. */
static void list_inheritable(index_list *descriptors)
{
	AUTO(string_list_fini) string_list names = {0};
	error_free(folder_list("/proc/self/fd", &names));
	ARRAY_EACH(name, &names) {
		int fd = (int)strtol(*name, NULL, 10);
		if (fcntl(fd, F_GETFD) == 0)
			ARRAY_PUSH(descriptors, (uint32_t)fd);
	}
}

/** libdw opens shared debug files in such a way that the job would inherit them. */
static void keep_from_job(const index_list *inherited)
{
	AUTO_ARRAY index_list now = {0};
	list_inheritable(&now);
	ARRAY_EACH(fd, &now)
		fcntl((int)*fd, F_SETFD, FD_CLOEXEC);
	ARRAY_EACH(fd, inherited)
		fcntl((int)*fd, F_SETFD, 0);
}

static struct error *prepare(struct count_run *run, const struct arguments *arguments,
			     const char *program)
{
	TRY(choose_profile(run));
	run->stored_functions = run->profile.functions.count;
	run->stored_frames = run->profile.frames.count;
	TRY(recorded_job_init(&run->recorded, &run->profile, run->path));
	TRY(count_folder_init(&run->folder, run->path));
	run->job.settings = (struct settings){.rate_hz = 1, .counts = true};
	char **argv = arguments->words.items + 1;
	TRY(job_prepare(&run->job, argv, program, run->folder.path,
			!option_value(arguments, "--no-agent")));

	AUTO(string_list_fini) string_list words = {0};
	ARRAY_PUSH(&words, xstrdup(program));
	for (char **word = argv + 1; *word; word++)
		ARRAY_PUSH(&words, xstrdup(*word));
	TRY(counting_init(&run->counting, &run->profile, run->path, &words));

	AUTO_FREE char *plan = xformat("%s/" COUNT_PLAN_FILE, run->folder.path);
	return plan_file_write(&run->counting, &run->recorded,
			       !option_value(arguments, "--no-roofs"), plan);
}

static bool has_leftovers(const struct job *job)
{
	AUTO(manifest_fini) struct manifest manifest = {0};
	leftovers_find(job->settings_text, &manifest.leftovers);
	return manifest.leftovers.count;
}

static struct error *store(struct count_run *run, double wall_s)
{
	struct profile *profile = &run->profile;
	bool is_unfinished = has_leftovers(&run->job);
	AUTO(count_results_fini) struct count_results results = {0};
	TRY(count_results_read(&results, &run->counting, run->folder.path));
	if (is_unfinished)
		results.shortfall = "the command left a program running";
	bool had_rates = false;
	ARRAY_EACH(work, &profile->counting.frames)
		had_rates |= work->counted && !work->is_other_work;
	warning_list_fini(&profile->counting.warnings);
	profile->counting.warnings = (warning_list){0};
	profile->counting.command = run->job.command;
	profile->counting.wall_ns = (uint64_t)(1e9 * wall_s);
	TRY(recorded_job_compare(&run->recorded, &run->counting, &results));
	struct work_comparison comparison = work_comparison_new(
		&run->counting, &run->recorded, &results, reused_files_find(&run->reused_files));
	const warning_list *warnings = &profile->counting.warnings;
	if (comparison.difference && had_rates && warnings->count) {
		const struct warning *last = &warnings->items[warnings->count - 1];
		return error_advise(error_new("%.*s", (int)strlen(last->cause) - 1, last->cause),
				    "%s", last->remedy);
	}
	TRY(count_totals_fill(&run->counting, &results, &comparison));
	ARRAY_EACH(work, &profile->counting.frames)
		if (work->counted)
			return profile_store_counting(run->path, profile, run->stored_functions,
						      run->stored_frames);
	return error_advise(
		error_new("the program ran uncounted, since %s",
			  profile->counting.frames.items[0].reason),
		"Where code may not be changed in memory, only --flops can measure operations.");
}

static struct error *print_summary(const struct count_run *run)
{
	AUTO(variant_list_fini) variant_list variants = variant_list_new();
	TRY(variants_add(&variants, run->name));
	AUTO(table_fini) struct table table;
	TRY(table_init_totals(&table, &variants));
	double flops = 0, counted_pct = 0;
	ARRAY_EACH(row, &table.rows) {
		const struct work *work = &row->cells[0].work;
		flops += work->is_counted ? work->flops : 0;
		counted_pct += work->is_counted ? table_value(row, 0, COLUMN_COVERAGE) : 0;
	}
	say("crossprof: counted %s in %.2f s: %.4g floating-point operations, in rows that hold "
	    "%.1f%% of the time",
	    run->name, 1e-9 * (double)run->profile.counting.wall_ns, flops, counted_pct);
	ARRAY_EACH(warning, &run->profile.counting.warnings)
		warn(warning->cause, warning->remedy);
	AUTO_FREE char *word = shell_word(run->name);
	say("Next: crossprof report %s --view functions,work,loops", word);
	return NULL;
}

static int run_command(const struct arguments *arguments)
{
	if (arguments->words.count < 2)
		return usage_error(
			arguments,
			error_advise(error_new("name a run, and the command to count"),
				     "As in: crossprof count gcc -- mpirun -n 64 ./solver"));
	const char *name = arguments->words.items[1];
	AUTO_FREE char *program = program_find(name, getenv("PATH"));
	if (!program)
		return report_cannot_run(name);
	AUTO(count_run_fini)
	struct count_run run = {
		.name = arguments->words.items[0], .folder.lock = -1, .reused_files.events = -1};
	AUTO_ARRAY index_list inherited = {0};
	list_inheritable(&inherited);
	struct error *error = prepare(&run, arguments, program);
	keep_from_job(&inherited);
	if (error)
		return report_error(error, STATUS_FAILED);

	// The watch begins only now, since preparing reads the files that the command names.
	reused_files_init(&run.reused_files, run.first_ns, run.last_ns);
	double start_s = clock_s();
	int status = job_run(&run.job);
	if (status < 0) {
		errno = -status;
		return report_cannot_run(name);
	}
	// From here on, the command's status must get through even if our stderr is a closed pipe.
	signal(SIGPIPE, SIG_IGN);
	error = status && (uint64_t)status != run.profile.summary.status
			? error_new("the command failed with status %d", status)
			: store(&run, clock_s() - start_s);
	if (error)
		return report_error(error_wrap(error, "%s is left as it was", run.name),
				    status ? status : STATUS_FAILED);
	int own_status = report_error(print_summary(&run), STATUS_FAILED);
	return status ? status : own_status;
}

static const struct option_spec options[] = {
	{"--no-roofs", NULL, NULL,
	 "do not measure the machine's peaks, which\ntakes a few seconds"},
	{"--no-agent", NULL, NULL,
	 "leave Open MPI's agent and srun's export list\nalone, as for record"},
	{0},
};

const struct command count_command = {
	.name = "crossprof count",
	.summary = "run a job again, and count its operations and bytes",
	.example = "crossprof record -o gcc -- mpirun -n 64 ./solver\n"
		   "crossprof count gcc -- mpirun -n 64 ./solver\n"
		   "crossprof report gcc --view functions,work,loops",
	.usage = "RUN [OPTION]... -- COMMAND...",
	.details =
		"Run COMMAND, which must be the job that RUN recorded, and count how often each\n"
		"block of its hot code runs. That gives GFLOP/s, GB/s, loop counts and limits\n"
		"without hardware counters. RUN may be a folder of repeats. The command's input,\n"
		"output, signals and exit status pass through untouched. The job writes its own\n"
		"files again, and must start from the state that the recording began in.",
	.options = {options},
	.takes_command = true,
	.own_words = 1,
	.run = run_command,
};
