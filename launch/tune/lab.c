#include "tune/lab.h"

#include "base/console.h"
#include "base/digest.h"
#include "base/progress.h"
#include "base/system.h"
#include "base/text.h"
#include "compiler/toolchains.h"
#include "profile/reader.h"
#include "stored_sweep/file_notes.h"
#include "stored_sweep/reader.h"
#include "stored_sweep/writer.h"
#include "sweep/build_code.h"
#include "sweep/definitions.h"
#include "sweep/failures.h"
#include "sweep/step_build.h"
#include "sweep/training.h"

#include <math.h>

// These first guesses at a run's noise are those of a shared virtual machine.
#define NOISE 0.04
#define NOISE_IN_TURNS 0.02

// A step hangs if it takes this many times as long as the baseline's did, and the slack.
#define HANGING_RUN 5
#define RUN_SLACK_S 10
#define HANGING_BUILD 20
#define BUILD_SLACK_S 120

#define WORST_COST 10 // This stands for a metric that has changed its sign.

void lab_recipe(struct lab *lab, uint32_t index, struct recipe *recipe)
{
	const struct candidate *candidate = &lab->field.candidates.items[index];
	recipe_init(recipe, &lab->cookbook, candidate,
		    lab->cookbook.starts.list.items[candidate->start].variant);
}

struct candidate_notes *lab_notes(struct lab *lab, uint32_t candidate)
{
	ARRAY_EXTEND(&lab->notes, lab->field.candidates.count);
	return &lab->notes.items[candidate];
}

const char *lab_variant_name(struct lab *lab, const struct recipe *recipe)
{
	return intern_format(&lab->cookbook.strings, STORED_CANDIDATE_PREFIX "%s", recipe->name);
}

static uint32_t add_candidate(struct lab *lab, struct trial *trial, uint32_t candidate)
{
	AUTO(recipe_fini) struct recipe recipe;
	lab_recipe(lab, candidate, &recipe);
	return trial_add(trial, &recipe, lab_variant_name(lab, &recipe));
}

static const char *name_in(const struct trial *trial, uint32_t variant)
{
	return trial->plan.variants.items[variant].name + strlen(STORED_CANDIDATE_PREFIX);
}

/** Tell @runner of the steps that come after its own, which have @own_runs of the race's. */
static void add_later_steps(const struct lab *lab, struct runner *runner, uint32_t own_runs)
{
	runner->steps_begun = lab->steps_begun;
	uint32_t runs = lab->race.field ? race_runs_left(&lab->race) : USUAL_RACE_RUNS;
	runs -= runs < own_runs ? runs : own_runs;
	uint32_t builds = runs / 2; // The others need no build, or have one.
	runs += lab->budget.last_runs + LEAST_CONFIRMING_ROUNDS + MOST_CONFIRMING_ROUNDS;
	double all_s = budget_cost_s(&lab->budget, builds, runs);
	double left_s = budget_left_s(&lab->budget) - budget_cost_s(&lab->budget, 0, own_runs);
	runner->later_s = lab->budget.runs ? fmax(fmin(all_s, left_s), 0) : NAN;
	runner->later_steps = runs + builds;
	if (runner->later_s < all_s)
		runner->later_steps = (uint32_t)(runner->later_steps * runner->later_s / all_s);
}

static double shorter_limit_s(double own_s, double other_s)
{
	return own_s ? fmin(own_s, other_s) : other_s;
}

double lab_time_limit_s(const struct lab *lab)
{
	return shorter_limit_s(lab->cookbook.plan->time_limit_s,
			       HANGING_RUN * lab->budget.baseline_run_s + RUN_SLACK_S);
}

struct error *lab_save_spending(const struct lab *lab)
{
	struct stored_spending spending = budget_spending(&lab->budget);
	spending.runs = lab->race_runs > lab->budget.earlier.runs ? lab->race_runs
								  : lab->budget.earlier.runs;
	return stored_spending_write(lab->folder, &spending);
}

/** Count @build, unless it is known. Returns whether it takes a training run. */
static bool note_build(struct lab *lab, const struct plan_build *build)
{
	if (!build->scripts.build || interner_find(&lab->builds, build->name) != NONE)
		return false;
	intern(&lab->builds, build->name);
	lab->other_runs += training_is_needed(build);
	return training_is_needed(build);
}

static void announce_builds(struct lab *lab, struct trial *trial, const char *what)
{
	struct runner *runner = &trial->runner;
	add_later_steps(lab, runner, 0);
	double left_s = runner->later_s + budget_cost_s(&lab->budget, runner->builds_left, 0);
	AUTO_FREE char *step = xformat("build %s", what);
	progress_step(
		lab->steps_begun + 1, lab->steps_begun + runner->builds_left + runner->later_steps,
		left_s > budget_left_s(&lab->budget) ? budget_left_s(&lab->budget) : left_s, step);
	lab->steps_begun += runner->builds_left;
}

struct error *lab_build(struct lab *lab, struct trial *trial, const char *what)
{
	struct budget *budget = &lab->budget;
	uint32_t missing = trial->runner.builds_left;
	uint32_t trained = 0;
	ARRAY_EACH(build, &trial->plan.builds)
		trained += note_build(lab, build);
	trial->plan.time_limit_s = lab_time_limit_s(lab);
	if (missing)
		announce_builds(lab, trial, what);
	if (budget->build_s)
		trial->plan.build_time_limit_s =
			shorter_limit_s(trial->plan.build_time_limit_s,
					HANGING_BUILD * budget->build_s + BUILD_SLACK_S);
	double start_s = clock_s();
	// Two training runs at once might not fit in the memory, or in the allocation.
	TRY(trial_build(trial, trained > 1 ? 1 : budget->jobs));
	if (missing && !trained)
		budget->build_s = (budget->build_s +
				   (clock_s() - start_s) / ceil((double)missing / budget->jobs)) /
				  2;
	return lab_save_spending(lab);
}

struct error *lab_run(struct lab *lab, struct trial *trial, const entry_list *entries)
{
	uint32_t missing = 0;
	ARRAY_EACH(entry, entries)
		missing += trial_lacks(trial, *entry) * (1 + trial->plan.warm_ups);
	add_later_steps(lab, &trial->runner, missing);
	double start_s = clock_s();
	TRY(trial_run(trial, entries));
	lab->steps_begun = trial->runner.steps_begun;
	// A run that hung says nothing of the others.
	if (missing && !trial->runner.failures.count) {
		lab->budget.runs_s += clock_s() - start_s;
		lab->budget.runs += missing;
	}
	return lab_save_spending(lab);
}

static const char *first_line(struct lab *lab, const char *text)
{
	return intern_owned(&lab->cookbook.strings, xstrndup(text, strcspn(text, "\n")));
}

const char *lab_fault(struct lab *lab, const struct trial *trial, uint32_t variant,
		      enum candidate_state *state)
{
	const struct variant_state *own = &trial->state.variants[variant];
	*state = CANDIDATE_FAILED;
	if (!trial->state.build_ids[trial->plan.variants.items[variant].build]) {
		AUTO_FREE char *log = stored_build_log(
			lab->folder,
			trial->plan.builds.items[trial->plan.variants.items[variant].build].name);
		return intern_format(&lab->cookbook.strings, "its build failed; see %s", log);
	}
	AUTO_FREE char *folder =
		stored_variant_folder(lab->folder, trial->plan.variants.items[variant].name);
	if (own->has_failed_run || own->is_given_up)
		return intern_format(&lab->cookbook.strings, "a run failed or hung; see %s",
				     folder);
	if (own->has_wrong_answer) {
		AUTO(stored_variant_fini) struct stored_variant stored;
		error_free(stored_variant_read(folder, &stored));
		*state = CANDIDATE_WRONG;
		return first_line(lab,
				  stored.wrong_answer ? stored.wrong_answer : "its answer differs");
	}
	ARRAY_EACH(repeat, &own->repeats)
		if (repeat->has_failed[POST_RUN_METRIC])
			return intern_format(&lab->cookbook.strings, "`metric` failed; see %s",
					     folder);
	*state = CANDIDATE_RIGHT;
	return NULL;
}

static void set_fault(struct lab *lab, uint32_t index, const char *name, enum candidate_state state,
		      const char *fault)
{
	lab->field.candidates.items[index].state = state;
	lab_notes(lab, index)->fault = fault;
	progress_clear();
	if (index != BASELINE && !lab->field.candidates.items[index].is_probe)
		say("crossprof: %s is out: %s.", name, fault);
}

/** A digest of the machine code of @variant and of what else reaches its run, or 0. */
static uint64_t identify(struct lab *lab, const struct trial *trial, uint32_t variant,
			 uint32_t index)
{
	AUTO_FREE char *build_dir =
		state_build_dir(&trial->state, trial->plan.variants.items[variant].build);
	uint64_t digest = build_code_digest(build_dir);
	if (!digest)
		return 0;
	AUTO(recipe_fini) struct recipe recipe;
	lab_recipe(lab, index, &recipe);
	digest = digest_text(digest, recipe.variant->name);
	ARRAY_EACH(variable, &recipe.added_variables)
		digest += definition_variable_digest(variable);
	return digest;
}

/** Note what the build of @variant tells of the candidate @index. */
static struct error *inspect_build(struct lab *lab, const struct trial *trial, uint32_t variant,
				   uint32_t index)
{
	struct candidate *candidate = &lab->field.candidates.items[index];
	uint64_t identity = identify(lab, trial, variant, index);
	for (uint32_t other = 0; other < lab->field.candidates.count && identity; other++)
		if (lab_notes(lab, other)->identity == identity)
			candidate->twin = other;
	lab_notes(lab, index)->identity = candidate->twin == NONE ? identity : 0;
	candidate->state = CANDIDATE_BUILT;

	struct start *start = &lab->cookbook.starts.list.items[candidate->start];
	if (candidate->tweaks || start->family)
		return NULL;
	AUTO_FREE char *build_dir =
		state_build_dir(&trial->state, trial->plan.variants.items[variant].build);
	TRY(compiler_notes_read(build_dir, &start->notes));
	if (start->notes.sources.count)
		start->family = compiler_family(start->notes.sources.items[0].compiler);
	return NULL;
}

static struct error *build_candidates(struct workbench *bench, const index_list *candidates)
{
	struct lab *lab = (struct lab *)bench;
	AUTO(trial_fini) struct trial trial;
	trial_init(&trial, lab->cookbook.plan);
	ARRAY_EACH(index, candidates)
		add_candidate(lab, &trial, *index);
	TRY(trial_open(&trial, lab->folder));
	AUTO_BUFFER struct buffer names = {0};
	for (uint32_t variant = 0; variant < candidates->count; variant++) {
		if (trial.state.build_ids[trial.plan.variants.items[variant].build])
			continue;
		buffer_separate(&names, ", ");
		buffer_add(&names, name_in(&trial, variant));
	}
	if (lab->field.candidates.items[candidates->items[0]].is_probe)
		buffer_add(&names, ", to find the files that make an answer wrong");
	TRY(lab_build(lab, &trial, buffer_text(&names)));
	for (uint32_t variant = 0; variant < candidates->count; variant++) {
		enum candidate_state state;
		if (trial.state.build_ids[trial.plan.variants.items[variant].build])
			TRY(inspect_build(lab, &trial, variant, candidates->items[variant]));
		else
			set_fault(lab, candidates->items[variant], name_in(&trial, variant),
				  CANDIDATE_FAILED, lab_fault(lab, &trial, variant, &state));
	}
	return NULL;
}

static double cost_of_metric(const struct lab *lab, double metric)
{
	double first = lab->first_metric;
	double change = first <= 0   ? (metric - first) / (first ? -first : 1)
			: metric > 0 ? log(metric / first)
				     : -WORST_COST;
	return strcmp(lab->cookbook.plan->metric_is_better, "lower") == 0 ? change : -change;
}

/** Give the field what the run of @entry has shown of the candidate @index. */
static struct error *take_reading(struct lab *lab, const struct trial *trial, struct entry entry,
				  uint32_t index)
{
	struct candidate *candidate = &lab->field.candidates.items[index];
	candidate->runs++;
	lab->race_runs++;
	const char *fault = lab_fault(lab, trial, entry.variant, &candidate->state);
	const struct repeat *repeat = trial_repeat(trial, entry.variant, entry.number);
	if (repeat && candidate->state != CANDIDATE_FAILED) {
		AUTO_FREE char *folder =
			state_repeat_folder(&trial->state, entry.variant, entry.number);
		AUTO_FREE char *path = stored_path(folder, RUN_PROFILE);
		AUTO(profile_fini) struct profile profile = {0};
		TRY(profile_load(path, &profile));
		const struct profile_summary *summary = &profile.summary;
		lab->first_metric = lab->field.readings.count ? lab->first_metric : repeat->metric;
		ARRAY_PUSH(&lab->field.readings,
			   (struct reading){.candidate = index,
					    .round = repeat->stamp.round,
					    .cost = trial->plan.metric
							    ? cost_of_metric(lab, repeat->metric)
							    : log((double)summary->wall_ns + 1)});
		if (!fault && index != BASELINE && !candidate->tweaks &&
		    summary->ranks != lab->program.ranks) {
			candidate->state = CANDIDATE_UNLIKE;
			fault = "it runs on another number of ranks than the baseline";
		}
	}
	if (fault)
		set_fault(lab, index, name_in(trial, entry.variant), candidate->state, fault);
	return NULL;
}

static struct error *baseline_error(struct lab *lab, const char *fault)
{
	return error_advise(
		error_new("the baseline, %s, is of no use: %s",
			  lab->cookbook.plan->variants.items[0].name, fault),
		lab->field.candidates.items[BASELINE].state == CANDIDATE_WRONG
			? "Have `check` print only what is the same in every run, or raise "
			  "`tolerance`."
			: "Mend that, and give the same command again.");
}

static struct error *run_candidates(struct workbench *bench, const index_list *candidates)
{
	struct lab *lab = (struct lab *)bench;
	AUTO(trial_fini) struct trial trial;
	trial_init(&trial, lab->cookbook.plan);
	trial.plan.time_limit_s = lab_time_limit_s(lab);
	add_candidate(lab, &trial, BASELINE);
	AUTO_ARRAY entry_list entries = {0};
	ARRAY_EACH(index, candidates)
		ARRAY_PUSH(&entries,
			   (struct entry){.variant = *index == BASELINE
							     ? 0
							     : add_candidate(lab, &trial, *index),
					  .number = lab->field.candidates.items[*index].runs + 1});
	TRY(trial_open(&trial, lab->folder));
	if (!trial_repeat(&trial, 0, 1))
		return error_advise(
			error_new("the sources or the inputs changed during the search"),
			"Leave them alone, and give the same command again.");
	TRY(lab_run(lab, &trial, &entries));
	for (uint32_t i = 0; i < entries.count; i++)
		TRY(take_reading(lab, &trial, entries.items[i], candidates->items[i]));
	const char *fault = lab_notes(lab, BASELINE)->fault;
	return fault ? baseline_error(lab, fault) : lab_save_spending(lab);
}

static tweak_set applicable(struct workbench *bench, uint32_t start, tweak_set tweaks)
{
	return cookbook_applicable(&((struct lab *)bench)->cookbook, start, tweaks);
}

static bool affords(struct workbench *bench, uint32_t builds, uint32_t runs)
{
	const struct lab *lab = (struct lab *)bench;
	// The runs that an earlier command made are only read again.
	return lab->race_runs + runs <= lab->budget.earlier.runs ||
	       budget_affords(&lab->budget, builds, runs);
}

/** Whether the build of @trial left a file outside the search's folder, where others would too. */
static bool writes_elsewhere(const struct trial *trial)
{
	AUTO_FREE char *notes_path = state_build_notes(&trial->state, 0);
	AUTO(file_notes_fini) struct file_notes notes;
	file_notes_read(notes_path, &notes);
	ARRAY_EACH(note, &notes) {
		AUTO_FREE char *path = file_note_path(trial->plan.folder, note->name);
		if ((note->use == USE_PRODUCT || note->use == USE_REWRITTEN) &&
		    !path_is_within(path, trial->state.root) && file_stamp(path))
			return true;
	}
	return false;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void list_files(struct cookbook *cookbook)
{
	AUTO_INTERNER struct interner names = {0};
	ARRAY_EACH(source, &cookbook->starts.list.items[BASELINE].notes.sources)
		intern(&names, source->file);
	ARRAY_EACH(name, &names.strings)
		ARRAY_PUSH(&cookbook->files, intern(&cookbook->strings, *name));
	ARRAY_SORT(&cookbook->files, compare_names);
}

/** Choose the tweaks from the baseline's run in @trial. */
static struct error *study_baseline(struct lab *lab, const struct trial *trial)
{
	struct cookbook *cookbook = &lab->cookbook;
	const struct compiler_notes *notes = &cookbook->starts.list.items[BASELINE].notes;
	AUTO_FREE char *folder = state_repeat_folder(&trial->state, 0, 1);
	AUTO_FREE char *build_dir = state_build_dir(&trial->state, 0);
	TRY(program_init(&lab->program, folder, build_dir, notes));
	if (!lab->program.runs_its_build || writes_elsewhere(trial))
		lab->budget.jobs = 1;
	tweaks_init(&cookbook->tweaks, &lab->program, notes, trial->plan.check);
	list_files(cookbook);
	lab->field.files = cookbook->files.count;
	ARRAY_EACH(tweak, &cookbook->tweaks.list)
		ARRAY_PUSH(&lab->field.tweaks, tweak->traits);
	return NULL;
}

/** Unlike a candidate, the baseline is tried again after a failure, which the user may have mended.
 */
static struct error *forget_failures(struct trial *trial)
{
	if (!trial->state.variants[0].has_failed_run)
		return NULL;
	trial->state.variants[0].has_new_inputs = true;
	return failures_resume(&trial->state);
}

/** Unlike a candidate's build, this one shows its log if it fails. */
static struct error *build_baseline(struct lab *lab, struct trial *trial)
{
	note_build(lab, trial->plan.builds.items);
	if (trial->state.build_ids[0])
		return NULL;
	if (trial->runner.builds_left)
		announce_builds(lab, trial, name_in(trial, 0));
	AUTO(step_fini) struct step step = {.state = &trial->state};
	TRY(step_build(&step, 0));
	TRY(trial_check_stop());
	lab->budget.build_s = step.elapsed_s;
	return step_has_failed(&step) ? baseline_error(lab, "its build failed")
				      : trial_open(trial, lab->folder);
}

static struct error *run_baseline(struct lab *lab)
{
	struct budget *budget = &lab->budget;
	AUTO(trial_fini) struct trial trial;
	trial_init(&trial, lab->cookbook.plan);
	lab->other_runs = trial.plan.warm_ups = lab->cookbook.plan->warm_ups;
	add_candidate(lab, &trial, field_add(&lab->field, &(struct candidate){0}));
	TRY(trial_open(&trial, lab->folder));
	TRY(forget_failures(&trial));

	TRY(build_baseline(lab, &trial));
	TRY(inspect_build(lab, &trial, 0, BASELINE));

	struct entry first = {.variant = 0, .number = 1};
	TRY(lab_run(lab, &trial, &(entry_list){.items = &first, .count = 1}));
	TRY(take_reading(lab, &trial, first, BASELINE));
	if (lab_notes(lab, BASELINE)->fault)
		return baseline_error(lab, lab_notes(lab, BASELINE)->fault);
	if (!budget->runs) {
		budget->runs_s = fmax(budget->earlier.run_s, trial_repeat(&trial, 0, 1)->elapsed_s);
		budget->runs = 1;
	}
	budget->baseline_run_s = budget_run_s(budget);
	return study_baseline(lab, &trial);
}

struct error *lab_init(struct lab *lab, const struct plan *plan, const char *folder,
		       struct budget budget)
{
	*lab = (struct lab){.bench = {.applicable = applicable,
				      .affords = affords,
				      .build = build_candidates,
				      .run = run_candidates},
			    .folder = folder,
			    .cookbook.plan = plan,
			    .budget = budget};
	starts_init(&lab->cookbook.starts, plan);
	lab->field.starts = lab->cookbook.starts.list.count;
	lab->field.noise = plan->takes_turns ? NOISE_IN_TURNS : NOISE;
	lab->budget.last_runs = 2 * (plan->warm_ups + lab->cookbook.starts.workloads.count);
	TRY(stored_spending_read(folder, &lab->budget.earlier));
	lab->budget.build_s = lab->budget.earlier.build_s;
	TRY(run_baseline(lab));
	race_init(&lab->race, &lab->field, &lab->bench);
	return NULL;
}

void lab_fini(struct lab *lab)
{
	race_fini(&lab->race);
	field_fini(&lab->field);
	program_fini(&lab->program);
	cookbook_fini(&lab->cookbook);
	interner_fini(&lab->builds);
	free(lab->notes.items);
}
