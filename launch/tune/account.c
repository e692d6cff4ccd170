#include "tune/account.h"

#include "base/progress.h"
#include "base/text.h"
#include "compiler/variables.h"
#include "sweep/training.h"

#include <math.h>

// A search that has all the time takes about this much.
#define USUAL_BUILDS 25
#define USUAL_RUNS 40

struct account {
	struct stored_tuning *tuning;
	struct lab *lab;
	uint32_t best;
};

static const char *keep(struct account *account, const char *text)
{
	return text ? intern_owned(&account->lab->cookbook.strings, valid_utf8(text)) : NULL;
}

static void add_variable(struct account *account, stored_variable_list *list,
			 const struct variable *variable)
{
	ARRAY_PUSH(list, (struct stored_variable){keep(account, variable->name),
						  keep(account, variable->value)});
}

/** List how the variables of @recipe differ from the baseline's: @for_run, or else for the build.
 */
static void list_variables(struct account *account, const struct recipe *recipe, bool for_run,
			   stored_variable_list *list)
{
	const struct plan_variant *baseline = account->lab->cookbook.plan->variants.items;
	ARRAY_EACH(variable, &recipe->variables) {
		const char *name = variable->name;
		bool is_for_run = variables_get(&recipe->added_variables, name) ||
				  compare_optional(variables_get(&recipe->build.variables, name),
						   variable->value) != 0;
		if (is_for_run == for_run && !is_one_of(name, strlen(name), STAND_IN_CHOICES) &&
		    compare_optional(variables_get(&baseline->variables, name), variable->value) !=
			    0)
			add_variable(account, list, variable);
	}
}

/** The change from @other to @own that the model expects, in the time or in the metric. */
static double expected_pct(struct lab *lab, const struct candidate *own,
			   const struct candidate *other)
{
	double cost = race_cost(&lab->race, own) - race_cost(&lab->race, other);
	if (compare_optional(lab->cookbook.plan->metric_is_better, "higher") == 0)
		cost = -cost;
	return 100 * (lab->cookbook.plan->metric && lab->first_metric <= 0 ? cost : expm1(cost));
}

static enum tuning_outcome outcome_of(const struct account *account, uint32_t index)
{
	const struct field *field = &account->lab->field;
	const struct candidate *own = &field->candidates.items[index],
			       *best = &field->candidates.items[account->best];
	enum candidate_state state = field_state(field, index);
	if (index == account->best)
		return TUNING_KEPT;
	if (own->twin != NONE)
		return TUNING_SAME_CODE;
	if (state == CANDIDATE_WRONG || state == CANDIDATE_FAILED)
		return state == CANDIDATE_WRONG ? TUNING_WRONG_ANSWER : TUNING_FAILED;
	bool is_kept = own->introduces != NONE ? best->tweaks & tweak_bit(own->introduces)
					       : !own->tweaks && own->start == best->start;
	return is_kept && account->best != BASELINE ? TUNING_KEPT : TUNING_DROPPED;
}

static const char *reason_for(const struct lab *lab, const struct candidate *candidate)
{
	if (candidate->introduces != NONE)
		return lab->cookbook.tweaks.list.items[candidate->introduces].why;
	return !candidate->tweaks ? "It is a variant of the sweep file."
	       : candidate->exceptions.count
		       ? "It combines what helped, and spares the files that went wrong."
		       : "It combines what helped.";
}

static void add_candidate(struct account *account, uint32_t index)
{
	struct lab *lab = account->lab;
	const struct candidate *all = lab->field.candidates.items, *candidate = &all[index];
	uint32_t original = field_original(&lab->field, index);
	AUTO(recipe_fini) struct recipe recipe;
	lab_recipe(lab, index, &recipe);
	struct stored_candidate stored = {
		.name = keep(account, recipe.name),
		.flags = keep(account, recipe.flags),
		.why = keep(account, reason_for(lab, candidate)),
		.outcome = outcome_of(account, index),
		.fault = keep(account, lab_notes(lab, original)->fault),
		.pct = all[original].state == CANDIDATE_RIGHT
			       ? expected_pct(lab, candidate, &all[BASELINE])
			       : NAN,
		.runs = candidate->runs};
	list_variables(account, &recipe, true, &stored.env);
	ARRAY_PUSH(&account->tuning->candidates, stored);
}

/** Whether the winner has all of @flags, as it may from the variant that it started from. */
static bool winner_has_flags(struct account *account, const char *flags)
{
	AUTO(recipe_fini) struct recipe recipe;
	lab_recipe(account->lab, account->best, &recipe);
	if (account->best == BASELINE || !flags || !*flags || !recipe.flags)
		return false;
	for (; *flags; flags += strspn(flags, " ")) {
		size_t length = strcspn(flags, " ");
		if (!is_one_of(flags, length, recipe.flags))
			return false;
		flags += length;
	}
	return true;
}

/** Tell what became of @tweak, by the last candidate that was its first trial. */
static void add_tweak(struct account *account, uint32_t tweak)
{
	struct lab *lab = account->lab;
	const struct candidate *all = lab->field.candidates.items, *best = &all[account->best];
	uint32_t first = NONE;
	for (uint32_t index = 0; index < lab->field.candidates.count; index++)
		if (all[index].introduces == tweak && (all[index].runs || all[index].twin != NONE ||
						       all[index].state == CANDIDATE_FAILED))
			first = index;
	if (first == NONE)
		return;
	bool is_kept = best->tweaks & tweak_bit(tweak),
	     is_proven =
		     lab->race.proven & tweak_bit(tweak) && (is_kept || all[first].twin == NONE);
	struct candidate with = is_kept ? *best : all[first], without = with;
	with.exceptions = without.exceptions = lab->race.exceptions;
	without.tweaks &= ~tweak_bit(tweak);
	const struct tweak *own = &lab->cookbook.tweaks.list.items[tweak];
	const char *words = cookbook_words(&lab->cookbook, &with, tweak);
	enum tuning_outcome outcome = is_kept || winner_has_flags(account, words) ? TUNING_KEPT
				      : lab->race.barred & tweak_bit(tweak) ? TUNING_WRONG_ANSWER
				      : is_proven                           ? TUNING_DROPPED
						  : outcome_of(account, first);
	ARRAY_PUSH(&account->tuning->tweaks,
		   (struct stored_tweak){.words = keep(account, words),
					 .why = keep(account, own->why),
					 .remedy = keep(account, own->remedy),
					 .outcome = outcome,
					 .pct = is_proven && outcome <= TUNING_DROPPED
							? expected_pct(lab, &with, &without)
							: NAN});
}

/** Whether the start @index was dropped, though the winner has its compiler and all its flags. */
static bool is_within_winner(struct account *account, uint32_t index)
{
	AUTO(recipe_fini) struct recipe recipe;
	lab_recipe(account->lab, index, &recipe);
	return outcome_of(account, index) == TUNING_DROPPED && recipe.toolchain &&
	       compare_optional(recipe.toolchain, account->tuning->compiler) == 0 &&
	       winner_has_flags(account, recipe.flags) &&
	       strcmp(recipe.flags, account->tuning->flags) != 0;
}

/** A variant of the sweep file is a choice that was tried, just as a tweak is. */
static void add_start(struct account *account, const struct stored_candidate *candidate)
{
	AUTO_FREE char *words = xformat("the variant %s", candidate->name);
	ARRAY_PUSH(&account->tuning->tweaks, (struct stored_tweak){.words = keep(account, words),
								   .why = candidate->why,
								   .outcome = candidate->outcome,
								   .pct = candidate->pct});
}

static void describe_best(struct account *account)
{
	struct stored_tuning *tuning = account->tuning;
	struct lab *lab = account->lab;
	const struct candidate *best = &lab->field.candidates.items[account->best];
	const struct start *start = &lab->cookbook.starts.list.items[best->start];
	AUTO(recipe_fini) struct recipe recipe;
	lab_recipe(lab, account->best, &recipe);
	tuning->start = keep(account, recipe.variant->name);
	tuning->flags = keep(account, recipe.flags);
	tuning->compiler = keep(account, recipe.toolchain ? recipe.toolchain
					 : start->notes.sources.count
						 ? base_name(start->notes.sources.items[0].compiler)
						 : NULL);
	ARRAY_EACH(file, &recipe.file_flags)
		add_variable(account, &tuning->file_flags, file);
	list_variables(account, &recipe, false, &tuning->build_variables);
	list_variables(account, &recipe, true, &tuning->env);
	if (training_is_needed(&recipe.build))
		ARRAY_PUSH(&tuning->notes,
			   "For " TRAINING_FLAG ", first build with -fprofile-generate in its "
			   "place and run once; with clang, then run `llvm-profdata merge -o "
			   "default.profdata "
			   "*.profraw`. A sweep does that by itself.");
	ARRAY_EACH(exception, &best->exceptions) {
		AUTO_FREE char *note =
			xformat("%s gives a wrong answer with %s.",
				lab->cookbook.files.items[exception->file],
				cookbook_words(&lab->cookbook, best, exception->tweak));
		ARRAY_PUSH(&tuning->notes, keep(account, note));
	}
}

/** Add a note, and free @text. */
static void add_note(struct account *account, char *text)
{
	ARRAY_PUSH(&account->tuning->notes, keep(account, text));
	free(text);
}

static void add_notes(struct account *account, const struct confirmation *confirmation)
{
	const struct lab *lab = account->lab;
	const struct cookbook *cookbook = &lab->cookbook;
	ARRAY_EACH(note, &confirmation->notes)
		add_note(account, xstrdup(*note));
	AUTO_BUFFER struct buffer left_out = {0};
	ARRAY_EACH(words, &cookbook->tweaks.left_out) {
		buffer_separate(&left_out, ", ");
		buffer_add(&left_out, *words);
	}
	if (left_out.length)
		add_note(account,
			 xformat("The file has no `check`, so what may change a result was left "
				 "out: %s. Add a `check` to have that tried.",
				 left_out.bytes));
	if (!cookbook->files.count)
		add_note(account, xstrdup("No flags were tried, since no `build` command compiled "
					  "a source."));
	else if (!lab->program.runs_its_build)
		add_note(
			account,
			xstrdup("No flags were tried, since `run` starts nothing that the build "
				"made. Name the program by a relative path, or below $BUILD_DIR."));
	else if (!(lab->program.traits & HAS_OWN_CODE))
		add_note(account,
			 xstrdup("No flags were tried, since the program's own code takes almost "
				 "none of the time."));
	ARRAY_EACH(sentence, &cookbook->tweaks.refused)
		add_note(account, xstrdup(*sentence));
	if (cookbook->starts.workloads.count)
		add_note(account, xformat("Only the problem and the threads of %s were tuned for. "
					  "To tune for "
					  "others, name one of their variants with --baseline.",
					  cookbook->plan->variants.items[0].name));
	if (cookbook->starts.left_out)
		add_note(account,
			 xformat("The last %u variants were left out, since a search takes at "
				 "most %d.",
				 cookbook->starts.left_out, MAX_STARTS));
	if (!lab->race.is_cut_short && !confirmation->is_cut_short)
		return;
	AUTO_FREE char *whole =
		duration_text(budget_cost_s(&lab->budget, USUAL_BUILDS, USUAL_RUNS));
	add_note(account,
		 xformat("The budget ended the search early. A whole one takes about %s; to go on, "
			 "give the command again, with a longer --budget.",
			 whole));
}

void account_fill(struct stored_tuning *tuning, struct lab *lab,
		  const struct confirmation *confirmation)
{
	struct account account = {.tuning = tuning,
				  .lab = lab,
				  .best = confirmation->is_faster ? confirmation->finalist
								  : BASELINE};
	tuning->baseline = lab->cookbook.plan->variants.items[0].name;
	tuning->best = confirmation->is_faster ? confirmation->name : tuning->baseline;
	if (confirmation->finalist != BASELINE) {
		AUTO(recipe_fini) struct recipe recipe;
		lab_recipe(lab, confirmation->finalist, &recipe);
		tuning->finalist = confirmation->name;
		tuning->finalist_was = keep(&account, recipe.name);
	}
	tuning->builds = lab->builds.strings.count;
	tuning->runs = lab->race_runs + lab->other_runs;
	tuning->elapsed_s = budget_spending(&lab->budget).elapsed_s;
	describe_best(&account);
	for (uint32_t index = BASELINE + 1; index < lab->field.candidates.count; index++) {
		const struct candidate *candidate = &lab->field.candidates.items[index];
		if (candidate->is_probe ||
		    (candidate->state <= CANDIDATE_BUILT && candidate->twin == NONE))
			continue;
		add_candidate(&account, index);
		if (!candidate->tweaks && !is_within_winner(&account, index))
			add_start(&account,
				  &tuning->candidates.items[tuning->candidates.count - 1]);
	}
	for (uint32_t tweak = 0; tweak < lab->field.tweaks.count; tweak++)
		add_tweak(&account, tweak);
	add_notes(&account, confirmation);
}
