#include "base/text.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/output.h"
#include "cli/sweep_file.h"
#include "sweep/changes.h"
#include "sweep/failures.h"
#include "sweep/folder.h"
#include "sweep/outdated.h"
#include "sweep/preview.h"
#include "sweep/results.h"
#include "sweep/schedule.h"
#include "sweep/supervisor.h"
#include "sweep/undecided.h"

static struct error *preview(const struct plan *plan, const char *folder, bool rebuild)
{
	TRY(folder_check(folder));
	AUTO(state_fini) struct sweep_state state;
	TRY(state_init(&state, plan, folder, rebuild));
	changes_find(&state, CHANGES_IN_SOURCES | CHANGES_IN_INPUTS | CHANGES_DRY_RUN);
	preview_print(&state);
	return NULL;
}

static struct error *open_folder(struct sweep_state *state, const struct plan *plan,
				 const char *folder, bool rebuild, int *lock)
{
	TRY(sweep_file_claim_folder(folder, lock));
	TRY(state_init(state, plan, folder, rebuild));
	supervisor_hold_signals();
	changes_find(state, CHANGES_IN_SOURCES | CHANGES_IN_INPUTS);
	uint32_t outdated = 0;
	TRY(outdated_set_aside(state, &outdated));
	TRY(failures_resume(state));

	AUTO_FREE char *summary = preview_summary(state);
	say("crossprof: %s", summary);
	if (outdated)
		say("  Moved %u outdated repeat%s to VARIANT/" STORED_OUTDATED ".", outdated,
		    plural(outdated));
	return NULL;
}

static int print_results(const struct arguments *arguments, const struct sweep_state *state)
{
	const struct plan *plan = state->plan;
	uint32_t first = 0;
	while (first < plan->variants.count && !state_has_runs(&state->variants[first]))
		first++;
	if (first == plan->variants.count)
		return report_error(error_new("no run succeeded, so there is nothing to compare"),
				    STATUS_FAILED);
	if (first)
		say("crossprof: warning: the baseline, %s, has no runs, so %s takes its place.",
		    plan->variants.items[0].name, plan->variants.items[first].name);
	results_warn(state);
	failures_explain(state);
	if (state->times_programs_only)
		warn("these wall times leave out time in shells, `sleep` and static programs, as "
		     "the "
		     "repeats that were kept do.",
		     "Give --rebuild to count it.");
	return sweep_file_print_results(arguments, plan, state->folder);
}

static int sweep(const struct arguments *arguments, const struct plan *plan, const char *folder,
		 bool rebuild)
{
	AUTO_CLOSE int lock = -1;
	AUTO(state_fini) struct sweep_state state = {0};
	struct error *error = open_folder(&state, plan, folder, rebuild, &lock);
	if (error)
		return report_error(error, STATUS_FAILED);

	uint32_t failures = 0;
	int status = report_error(schedule_run(&state, &failures), STATUS_FAILED);
	int signo = supervisor_stop_signal();
	if (signo || status)
		say("crossprof: stopped%s%s. The same command%s resumes the sweep.",
		    signo ? " by a signal: " : "", signo ? strsignal(signo) : "",
		    rebuild ? ", without --rebuild," : "");
	supervisor_release_signals();
	if (signo || status)
		return signo ? STATUS_SIGNAL_BASE + signo : status;
	status = print_results(arguments, &state);
	undecided_suggest_turns(&state);
	return failures ? STATUS_FAILED : status;
}

static struct error *check_fail_if_slower(const struct arguments *arguments,
					  const struct plan *plan)
{
	if (!option_value(arguments, "--fail-if-slower") ||
	    (plan->max_repeats > 1 && plan->variants.count > 1))
		return NULL;
	return error_advise(
		error_new("--fail-if-slower needs two variants and two repeats at least"),
		"Raise `repeats`, or add a variant, in %s.", plan->document.path);
}

static int run(const struct arguments *arguments)
{
	if (arguments->words.count != 1)
		return usage_error(arguments, error_new("name one sweep file"));
	struct error *error = output_check(arguments);
	if (error)
		return usage_error(arguments, error);

	const char *file = arguments->words.items[0];
	AUTO(plan_fini) struct plan plan;
	if ((error = sweep_file_read(&plan, file)))
		return report_error(error, STATUS_USAGE);
	const char *baseline = option_value(arguments, "--baseline");
	if ((baseline && (error = plan_choose_baseline(&plan, baseline))) ||
	    (error = check_fail_if_slower(arguments, &plan)))
		return usage_error(arguments, error);
	preview_warn(&plan);

	const char *output = option_value(arguments, "--output");
	AUTO_FREE char *folder = output ? xstrdup(output) : sweep_file_default_folder(file, "");
	bool rebuild = option_value(arguments, "--rebuild");
	if (option_value(arguments, "--dry-run"))
		return report_error(preview(&plan, folder, rebuild), STATUS_FAILED);
	return sweep(arguments, &plan, folder, rebuild);
}

static const struct option_spec options[] = {
	{"--output", "-o", "DIR", "the sweep's folder (crossprof-NAME, for NAME.yaml)"},
	{"--dry-run", NULL, NULL, "print the plan, and do nothing"},
	{"--rebuild", NULL, NULL, "build and run everything again"},
	{0},
};

const struct command sweep_command = {
	.name = "crossprof sweep",
	.summary = "build, run and rank every variant in a file",
	.example = "crossprof sweep compilers.yaml",
	.usage = "FILE [OPTION]...",
	.details =
		"Build each variant in FILE, record its repeats, check the answers and print the\n"
		"ranking. The same command resumes a sweep that was stopped. FILE is YAML:\n\n"
		"  build: mpicc $FLAGS -g -fopenmp solver.c -o \"$BUILD_DIR/solver\" -lm\n"
		"  run: mpirun -n 2 \"$BUILD_DIR/solver\"\n"
		"  matrix:\n"
		"    OMPI_CC: [gcc, clang]\n"
		"    FLAGS: {o3: -O3, ofast: -Ofast -march=native}\n"
		"  run-matrix:\n"
		"    OMP_NUM_THREADS: [1, 2]\n"
		"  check: grep 'final entropy' \"$RUN_STDOUT\"\n"
		"  repeats: 5\n\n"
		"Only `run` is required. The other keys are setup, env, variants, exclude,\n"
		"baseline, warm-up, time-limit, build-time-limit, record, tolerance, check-per,\n"
		"max-repeats, precision, turns, count, join, metric and metric-is-better;\n"
		"see docs/sweep.md. `crossprof init` writes a file to start from.",
	.options = {options, comparison_options, match_options, output_options},
	.run = run,
};
