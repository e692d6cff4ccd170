#include "tune/confirm.h"

#include "base/console.h"
#include "base/progress.h"
#include "base/text.h"
#include "compare/table_build.h"
#include "compare/variants/load.h"
#include "job/variants.h"
#include "sweep/changes.h"
#include "sweep/failures.h"
#include "sweep/outdated.h"
#include "sweep/schedule.h"

#include <math.h>

#define FINALIST_NAME "tuned"

// After this many winners have gone wrong on other workloads, the baseline stays.
#define MAX_REJECTED 3

/** Run the baseline and @candidate once on @workload. *@fault tells how the candidate went wrong.
 */
static struct error *check_workload(struct lab *lab, uint32_t candidate,
				    const struct plan_variant *workload, string_list *notes,
				    const char **fault)
{
	struct cookbook *cookbook = &lab->cookbook;
	AUTO(trial_fini) struct trial trial;
	trial_init(&trial, cookbook->plan);
	AUTO_ARRAY entry_list entries = {0};
	const char *name = NULL;
	for (int is_own = 0; is_own < 2; is_own++) {
		const struct candidate *own =
			&lab->field.candidates.items[is_own ? candidate : BASELINE];
		AUTO(recipe_fini) struct recipe recipe;
		recipe_init(&recipe, cookbook, own,
			    starts_counterpart(cookbook->plan,
					       cookbook->starts.list.items[own->start].variant,
					       workload));
		if (recipe.name == name)
			return NULL; // The winner's start has no like in this workload.
		name = is_own ? name : recipe.name;
		ARRAY_PUSH(&entries,
			   (struct entry){
				   trial_add(&trial, &recipe, lab_variant_name(lab, &recipe)), 1});
	}
	TRY(trial_open(&trial, lab->folder));
	TRY(lab_build(lab, &trial, name));
	if (!trial.state.build_ids[trial.plan.variants.items[1].build]) {
		*fault = intern_format(&cookbook->strings, "its build for %s failed", name);
		return NULL;
	}
	TRY(lab_run(lab, &trial, &entries));
	lab->other_runs += entries.count;

	enum candidate_state state;
	const char *unusable = lab_fault(lab, &trial, 0, &state);
	const char *own = unusable ? NULL : lab_fault(lab, &trial, 1, &state);
	*fault = own ? intern_format(&cookbook->strings, "as %s, %s", name, own) : NULL;
	if (unusable)
		ARRAY_PUSH(
			notes,
			xformat("The result was not checked on %s, since the baseline is of no use "
				"there: %s.",
				name, unusable));
	else
		ARRAY_PUSH(
			notes,
			xformat("The finalist also %s as %s, but its gain there was not measured.",
				trial.plan.check ? "gave the right answer" : "ran", name));
	return NULL;
}

/** Choose the best candidate that is right on every workload. */
static struct error *choose_finalist(struct lab *lab, struct confirmation *confirmation)
{
	for (uint32_t rejected = 0; rejected < MAX_REJECTED; rejected++) {
		uint32_t winner = race_winner(&lab->race);
		const char *fault = NULL;
		AUTO(string_list_fini) string_list notes = {0};
		ARRAY_EACH(workload, &lab->cookbook.starts.workloads)
			if (winner != BASELINE && !fault)
				TRY(check_workload(lab, winner, *workload, &notes, &fault));
		if (!fault) {
			confirmation->finalist = winner;
			ARRAY_EACH(note, &notes)
				ARRAY_PUSH(&confirmation->notes, TAKE(*note));
			return NULL;
		}
		lab_notes(lab, field_original(&lab->field, winner))->fault = fault;
		race_reject(&lab->race, winner);
		AUTO(recipe_fini) struct recipe recipe;
		lab_recipe(lab, winner, &recipe);
		progress_clear();
		say("crossprof: %s is out: %s.", recipe.name, fault);
		ARRAY_PUSH(&confirmation->notes,
			   xformat("%s seemed faster, but is out: %s.", recipe.name, fault));
	}
	return NULL;
}

struct error *confirmation_open(struct lab *lab, const struct confirmation *confirmation,
				struct trial *trial)
{
	const struct plan *plan = lab->cookbook.plan;
	trial_init(trial, plan);
	trial->plan.time_limit_s = lab_time_limit_s(lab);
	trial->plan.warm_ups = confirmation->finalist == BASELINE ? 0 : plan->warm_ups;
	AUTO(recipe_fini) struct recipe baseline;
	lab_recipe(lab, BASELINE, &baseline);
	trial_add(trial, &baseline, plan->variants.items[0].name);
	AUTO(recipe_fini) struct recipe finalist;
	lab_recipe(lab, confirmation->finalist, &finalist);
	if (confirmation->finalist != BASELINE)
		trial_add(trial, &finalist, confirmation->name);
	return trial_open(trial, lab->folder);
}

static uint32_t count_done(const struct variant_state *variant)
{
	uint32_t done = 0;
	ARRAY_EACH(repeat, &variant->repeats)
		done += repeat->is_done;
	return done;
}

/** The baseline's runs beside an earlier finalist, or beside none, must not count for this one. */
static struct error *drop_earlier_rounds(struct trial *trial)
{
	struct variant_state *variants = trial->state.variants;
	variants[0].has_new_inputs = true;
	TRY(failures_resume(&trial->state));
	if (trial->plan.variants.count < 2 || state_has_runs(&variants[1]))
		return NULL;
	ARRAY_EACH(repeat, &variants[0].repeats)
		*repeat = (struct repeat){0};
	uint32_t outdated = 0;
	return outdated_set_aside(&trial->state, &outdated);
}

static void choose_rounds(struct lab *lab, struct confirmation *confirmation, struct trial *trial)
{
	struct plan *plan = &trial->plan;
	double rounds =
		budget_left_s(&lab->budget) / budget_cost_s(&lab->budget, 0, 2) - plan->warm_ups;
	rounds = fmax(rounds, 0) + count_done(&trial->state.variants[1]);
	confirmation->is_cut_short = rounds < MOST_CONFIRMING_ROUNDS;
	plan->max_repeats = (uint32_t)fmax(fmin(rounds, MOST_CONFIRMING_ROUNDS), 1);
	uint32_t wanted = race_rounds_to_confirm(&lab->race, confirmation->finalist);
	plan->repeats = wanted < plan->max_repeats ? wanted : plan->max_repeats;

	AUTO(recipe_fini) struct recipe recipe;
	lab_recipe(lab, confirmation->finalist, &recipe);
	progress_clear();
	say("crossprof: confirming %s, as %s, in fresh rounds.", recipe.name, confirmation->name);
}

struct error *confirmation_judge(const struct lab *lab, struct confirmation *confirmation)
{
	AUTO(variant_list_fini) variant_list variants = variant_list_new();
	TRY(variants_add(&variants, lab->folder));
	AUTO(table_fini) struct table table;
	TRY(table_init_totals(&table, &variants));
	if (variants.count < 2 || table.baseline != 0)
		return NULL;
	const struct change *change = table_ranked_change(&table, 1);
	confirmation->is_faster = change->verdict == VERDICT_FASTER && !change->same &&
				  !variant_is_faulty(&variants.items[1]);
	confirmation->is_cut_short &= !change_is_clear(change) && !change->same;
	return NULL;
}

struct error *confirm(struct lab *lab, struct confirmation *confirmation)
{
	const char *baseline = lab->cookbook.plan->variants.items[0].name;
	confirmation->name =
		strcasecmp(baseline, FINALIST_NAME) ? FINALIST_NAME : "re" FINALIST_NAME;
	TRY(choose_finalist(lab, confirmation));
	AUTO(trial_fini) struct trial trial;
	TRY(confirmation_open(lab, confirmation, &trial));
	TRY(drop_earlier_rounds(&trial));
	if (confirmation->finalist != BASELINE)
		choose_rounds(lab, confirmation, &trial);

	uint32_t failures = 0;
	TRY(schedule_run(&trial.state, &failures));
	for (uint32_t variant = 0; variant < trial.plan.variants.count; variant++)
		lab->other_runs += count_done(&trial.state.variants[variant]) +
				   trial.plan.warm_ups +
				   trial.state.variants[variant].has_failed_run;
	return trial_check_stop();
}
