#include "tune/tune.h"

#include "base/text.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/output.h"
#include "cli/sweep_file.h"
#include "stored_sweep/layout.h"
#include "sweep/duration.h"
#include "sweep/supervisor.h"

#include <math.h>

#define MAX_BUDGET_S (365 * 86400.0)

static struct error *parse_budget(const struct arguments *arguments, double *budget_s)
{
	const char *text = option_value(arguments, "--budget");
	*budget_s = text ? duration_parse_s(text) : INFINITY;
	if (!text || (*budget_s > 0 && *budget_s <= MAX_BUDGET_S))
		return NULL;
	return error_advise(
		error_new("--budget must be a time above 0 and up to a year, not `%s`", text),
		"Write it as 90s, 10m, 1h30m or 01:30:00.");
}

/** Writing the result must not destroy the file that the search starts from. */
static struct error *check_is_not_result(const char *file, const char *folder)
{
	AUTO_FREE char *best = stored_path(folder, STORED_BEST_FILE);
	AUTO_FREE char *real_best = realpath(best, NULL);
	AUTO_FREE char *real_file = realpath(file, NULL);
	if (!real_best || compare_optional(real_best, real_file) != 0)
		return NULL;
	return error_advise(error_new("the search would overwrite %s", file),
			    "Give -o another folder.");
}

static int tune(const struct arguments *arguments, const struct plan *plan, const char *folder,
		double budget_s)
{
	AUTO_CLOSE int lock = -1;
	struct error *error = sweep_file_claim_folder(folder, &lock);
	if (error)
		return report_error(error, STATUS_FAILED);
	say("crossprof: tuning %s, in %s", plan->variants.items[0].name, folder);
	supervisor_hold_signals();
	bool is_stopped;
	error = tune_search(plan, folder, budget_s, &is_stopped);
	int signo = supervisor_stop_signal();
	if (is_stopped) {
		error_free(error);
		say("crossprof: stopped by a signal: %s. The same command resumes the search.",
		    strsignal(signo));
	}
	supervisor_release_signals();
	if (is_stopped)
		return STATUS_SIGNAL_BASE + signo;
	if (error)
		return report_error(error, STATUS_FAILED);
	int status = sweep_file_print_results(arguments, plan, folder);
	AUTO_FREE char *best = stored_path(folder, STORED_BEST_FILE);
	say("crossprof: the result as a sweep file: %s", best);
	return status;
}

static int run(const struct arguments *arguments)
{
	if (arguments->words.count != 1)
		return usage_error(arguments, error_new("name one sweep file"));
	double budget_s;
	struct error *error = parse_budget(arguments, &budget_s);
	if (error || (error = output_check(arguments)))
		return usage_error(arguments, error);

	const char *file = arguments->words.items[0];
	AUTO(plan_fini) struct plan plan;
	if ((error = sweep_file_read(&plan, file)))
		return report_error(error, STATUS_USAGE);
	const char *baseline = option_value(arguments, "--baseline");
	const char *output = option_value(arguments, "--output");
	AUTO_FREE char *folder =
		output ? xstrdup(output) : sweep_file_default_folder(file, "-tuned");
	if ((baseline && (error = plan_choose_baseline(&plan, baseline))) ||
	    (error = check_is_not_result(file, folder)))
		return usage_error(arguments, error);
	return tune(arguments, &plan, folder, budget_s);
}

static const struct option_spec options[] = {
	{"--output", "-o", "DIR", "the search's folder (crossprof-NAME-tuned,\nfor NAME.yaml)"},
	{"--budget", NULL, "TIME", "end within this time, such as 10m or 1h30m"},
	{"--baseline", NULL, "NAME", "the variant that you build today (the first)"},
	{0},
};

const struct command tune_command = {
	.name = "crossprof tune",
	.summary = "search for the fastest build that is right",
	.example = "crossprof tune sweep.yaml --budget 30m",
	.usage = "FILE [OPTION]...",
	.details =
		"Profile the baseline of the sweep file FILE, and try the compilers, flags and\n"
		"variables that the profile suggests. Then measure the best combination afresh,\n"
		"and print what to type. That takes about 40 runs, and changes no file of the\n"
		"project. Without a `check` in FILE, nothing is tried that may change a result.\n"
		"The same command resumes a search that was stopped. See docs/tune.md.",
	.options = {options, output_options},
	.run = run,
};
