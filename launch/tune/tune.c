#include "tune/tune.h"

#include "base/console.h"
#include "base/files.h"
#include "base/progress.h"
#include "base/system.h"
#include "base/text.h"
#include "stored_sweep/reader.h"
#include "stored_sweep/writer.h"
#include "sweep/results.h"
#include "sweep/supervisor.h"
#include "tune/account.h"
#include "tune/best_file.h"

#include <math.h>
#include <sched.h>
#include <unistd.h>

// A build may be parallel itself, and a login node has other users.
#define MAX_BUILD_JOBS 4

// This share of the budget, up to this long, is kept for ending the last step and for the report.
#define CLOSING_SHARE 0.05
#define MAX_CLOSING_S 20

static uint32_t count_build_jobs(void)
{
	cpu_set_t cpus;
	int count =
		sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : MAX_BUILD_JOBS;
	return count < MAX_BUILD_JOBS ? (uint32_t)count : MAX_BUILD_JOBS;
}

static void announce(struct lab *lab)
{
	AUTO_BUFFER struct buffer names = {0};
	for (uint32_t tweak = 0; tweak < lab->field.tweaks.count; tweak++) {
		if (!cookbook_applicable(&lab->cookbook, BASELINE, tweak_bit(tweak)))
			continue;
		buffer_separate(&names, ", ");
		buffer_add(&names, lab->cookbook.tweaks.list.items[tweak].name);
	}
	progress_clear();
	if (names.length)
		say("crossprof: the profile suggests trying %s.", names.bytes);
}

static void confirmation_fini(struct confirmation *confirmation)
{
	string_list_fini(&confirmation->notes);
}

/** If the budget left the baseline no fresh run, the folder shows its runs from the race. */
static struct error *list_variants(struct lab *lab, struct trial *trial)
{
	const char *name = trial->plan.variants.items[0].name;
	if (!state_has_runs(&trial->state.variants[0])) {
		AUTO(recipe_fini) struct recipe recipe;
		lab_recipe(lab, BASELINE, &recipe);
		trial->plan.variants.items[0].name = lab_variant_name(lab, &recipe);
		TRY(trial_open(trial, lab->folder));
	}
	struct error *error = results_write(&trial->state, NONE);
	trial->plan.variants.items[0].name = name;
	return error;
}

static struct error *write_results(struct lab *lab, struct confirmation *confirmation)
{
	AUTO(trial_fini) struct trial trial;
	TRY(confirmation_open(lab, confirmation, &trial));
	TRY(list_variants(lab, &trial));
	TRY(confirmation_judge(lab, confirmation));

	AUTO_BUFFER struct buffer text = {0};
	best_file_add(&text, &trial.plan, 1 + confirmation->is_faster);
	AUTO_FREE char *path = stored_path(lab->folder, STORED_BEST_FILE);
	TRY(file_write(path, &text));

	AUTO(stored_sweep_fini) struct stored_sweep sweep;
	TRY(stored_sweep_read(lab->folder, &sweep));
	account_fill(&sweep.tuning, lab, confirmation);
	return stored_sweep_write(lab->folder, &sweep);
}

struct error *tune_search(const struct plan *plan, const char *folder, double budget_s,
			  bool *is_stopped)
{
	struct budget budget = {.start_s = clock_s(),
				.length_s =
					budget_s - fmin(CLOSING_SHARE * budget_s, MAX_CLOSING_S),
				.jobs = count_build_jobs()};
	// Steps are planned to fit. The alarm is for one that takes far longer than it should.
	alarm(isfinite(budget_s) ? (unsigned)fmax(budget.length_s, 1) : 0);
	AUTO(lab_fini) struct lab lab;
	AUTO(confirmation_fini) struct confirmation confirmation = {0};
	struct error *error = lab_init(&lab, plan, folder, budget);
	bool has_baseline = !error;
	if (!error) {
		announce(&lab);
		error = race_run(&lab.race);
	}
	if (!error)
		error = confirm(&lab, &confirmation);
	alarm(0);
	progress_clear();
	error_free(lab_save_spending(&lab));

	int signo = supervisor_stop_signal();
	*is_stopped = signo && (signo != SIGALRM || !isfinite(budget_s));
	if (!signo || *is_stopped)
		return error ? error : write_results(&lab, &confirmation);
	if (error)
		confirmation.is_cut_short = true;
	error_free(error);
	if (!has_baseline)
		return error_advise(
			error_new("the budget ended before the baseline was built and had run"),
			"Give a longer --budget. A search needs about 40 runs and 20 builds.");
	supervisor_forget_signal();
	return write_results(&lab, &confirmation);
}
