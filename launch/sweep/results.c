#include "sweep/results.h"

#include "base/console.h"
#include "base/files.h"
#include "base/text.h"
#include "stored_sweep/writer.h"

static char *read_answer(const char *path)
{
	AUTO_BUFFER struct buffer text = {0};
	struct error *error = file_read(path, RESULTS_MAX_ANSWER_SIZE, &text);
	char *answer = error ? NULL : buffer_take(&text);
	error_free(error);
	return answer;
}

/** What `check` printed for a repeat, or NULL if it has not passed. */
static char *load_answer(const struct sweep_state *state, uint32_t variant, uint32_t index)
{
	if (!state->variants[variant].repeats.items[index].has_passed[POST_RUN_CHECK])
		return NULL;
	AUTO_FREE char *folder = state_repeat_folder(state, variant, index + 1);
	AUTO_FREE char *path = stored_post_run_output(folder, POST_RUN_CHECK);
	return read_answer(path);
}

struct reference {
	char *answer; // NULL if there is none
	uint32_t variant;
	uint32_t index;
};

static void reference_fini(struct reference *reference)
{
	free(reference->answer);
}

/** The first answer to @problem that has no NaN: the baseline's, unless that failed. */
static struct reference find_reference(const struct sweep_state *state, const char *problem)
{
	const struct plan *plan = state->plan;
	for (uint32_t variant = 0; variant < plan->variants.count; variant++) {
		if (plan->variants.items[variant].problem != problem)
			continue;
		for (uint32_t index = 0; index < state->variants[variant].repeats.count; index++) {
			AUTO_FREE char *answer = load_answer(state, variant, index);
			AUTO_FREE char *fault =
				answer ? answer_difference(answer, answer, "", plan->tolerance)
				       : NULL;
			if (answer && !fault && !answer_is_blank(answer))
				return (struct reference){
					.answer = TAKE(answer), .variant = variant, .index = index};
		}
	}
	return (struct reference){0};
}

static char *find_wrong_answer(const struct sweep_state *state, uint32_t variant)
{
	const struct plan *plan = state->plan;
	AUTO(reference_fini)
	struct reference reference = find_reference(state, plan->variants.items[variant].problem);
	AUTO_FREE char *owner = reference.variant == variant
					? xformat("repeat %u", reference.index + 1)
					: xstrdup(plan->variants.items[reference.variant].name);
	for (uint32_t index = 0; index < state->variants[variant].repeats.count; index++) {
		const struct repeat *repeat = &state->variants[variant].repeats.items[index];
		if (!repeat->is_done)
			continue;
		AUTO_FREE char *answer = load_answer(state, variant, index);
		if (!answer)
			return xformat(repeat->has_failed[POST_RUN_CHECK]
					       ? "check failed on repeat %u"
					       : "repeat %u has not been checked",
				       index + 1);
		if (answer_is_blank(answer))
			return xformat("check printed nothing on repeat %u", index + 1);
		AUTO_FREE char *difference =
			answer_difference(answer, reference.answer ? reference.answer : answer,
					  owner, plan->tolerance);
		if (difference)
			return index ? xformat("in repeat %u, %s", index + 1, difference)
				     : TAKE(difference);
	}
	return NULL;
}

char *results_compare_answer(const struct sweep_state *state, uint32_t variant, const char *path)
{
	const struct plan *plan = state->plan;
	AUTO_FREE char *answer = read_answer(path);
	if (!answer)
		return xstrdup("its output was lost");
	AUTO(reference_fini)
	struct reference reference = find_reference(state, plan->variants.items[variant].problem);
	bool is_right = !state->variants[variant].has_wrong_answer && reference.answer;
	if (is_right)
		return answer_difference(answer, reference.answer,
					 reference.variant == variant
						 ? "the timed run"
						 : plan->variants.items[reference.variant].name,
					 plan->tolerance);
	for (uint32_t index = 0; index < state->variants[variant].repeats.count; index++) {
		AUTO_FREE char *own = load_answer(state, variant, index);
		if (own)
			return answer_difference(answer, own, "the timed run", plan->tolerance);
	}
	return xstrdup("no timed run has an answer to compare it with");
}

static struct error *write_variant(struct sweep_state *state, uint32_t variant)
{
	const struct plan *plan = state->plan;
	struct variant_state *own = &state->variants[variant];
	AUTO_FREE char *folder = state_variant_folder(state, variant);
	if (!state_has_runs(own))
		return stored_variant_remove(folder);
	AUTO_FREE char *wrong = plan->check ? find_wrong_answer(state, variant) : NULL;
	own->has_wrong_answer = wrong;
	AUTO_FREE char *valid = wrong ? valid_utf8(wrong) : NULL;
	AUTO(stored_variant_fini)
	struct stored_variant stored = {
		.wrong_answer = valid,
		.problem = plan->variants.items[variant].problem_name,
		.has_metric = plan->metric,
		.less_metric_is_better = compare_optional(plan->metric_is_better, "lower") == 0,
	};
	for (uint32_t index = 0; index < own->repeats.count; index++) {
		const struct repeat *repeat = &own->repeats.items[index];
		if (!repeat->has_passed[POST_RUN_METRIC])
			continue;
		const char *name = intern_format(&stored.strings, "%u", index + 1);
		ARRAY_PUSH(&stored.metrics, (struct stored_metric){name, repeat->metric});
	}
	return stored_variant_write(folder, &stored);
}

struct error *results_write(struct sweep_state *state, uint32_t variant)
{
	const struct plan *plan = state->plan;
	AUTO(stored_sweep_fini) struct stored_sweep stored = {.precision_pct = plan->precision_pct};
	for (uint32_t i = 0; i < plan->variants.count; i++) {
		if (variant == NONE || variant == i)
			TRY(write_variant(state, i));
		const char *name = plan->variants.items[i].name,
			   *failure = state->variants[i].failure;
		const char *reason = failure ? failure : "it has not run yet";
		if (state_has_runs(&state->variants[i]))
			ARRAY_PUSH(&stored.variants, name);
		else
			ARRAY_PUSH(&stored.failures, (struct stored_failure){name, reason});
	}
	ARRAY_EACH(join, &plan->joins)
		ARRAY_PUSH(&stored.joins, *join);
	return stored_sweep_write(state->root, &stored);
}

void results_warn(const struct sweep_state *state)
{
	const struct plan_variant *variants = state->plan->variants.items;
	AUTO(reference_fini) struct reference reference = find_reference(state, variants->problem);
	if (!reference.answer)
		return;
	if (reference.variant && state_has_runs(&state->variants[0]))
		say("crossprof: warning: the baseline gave no usable answer, so answers are "
		    "compared "
		    "with %s's.",
		    variants[reference.variant].name);
}
