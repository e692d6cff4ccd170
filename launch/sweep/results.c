#include "sweep/results.h"

#include "base/console.h"
#include "base/files.h"
#include "base/text.h"
#include "sweep/folder.h"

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
	AUTO_FREE char *path = xformat("%s/%s/%u/check.out", state->root,
				       state->plan->variants.items[variant].name, index + 1);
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
			if (answer && !fault)
				return (struct reference){TAKE(answer), variant, index};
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
	AUTO_FREE char *path =
		xformat("%s/%s/variant.json", state->root, plan->variants.items[variant].name);
	if (!state_has_runs(&state->variants[variant]))
		return tree_remove(path);
	AUTO_FREE char *wrong = plan->check ? find_wrong_answer(state, variant) : NULL;
	state->variants[variant].has_wrong_answer = wrong;
	AUTO_FREE char *valid = wrong ? valid_utf8(wrong) : NULL;
	json_t *json = json_pack("{s:s?}", "wrong_answer", valid);
	if (plan->metric) {
		json_t *metrics = json_object();
		for (uint32_t index = 0; index < state->variants[variant].repeats.count; index++) {
			const struct repeat *repeat =
				&state->variants[variant].repeats.items[index];
			AUTO_FREE char *number = xformat("%u", index + 1);
			if (repeat->has_passed[POST_RUN_METRIC])
				json_object_set_new(metrics, number, json_real(repeat->metric));
		}
		json_object_set_new(json, "metric_is_better", json_string(plan->metric_is_better));
		json_object_set_new(json, "metrics", metrics);
	}
	return json_save(path, json);
}

struct error *results_write(struct sweep_state *state, uint32_t variant)
{
	AUTO_JSON json_t *names = json_array();
	AUTO_JSON json_t *failed = json_array();
	for (uint32_t i = 0; i < state->plan->variants.count; i++) {
		if (variant == NONE || variant == i)
			TRY(write_variant(state, i));
		const char *name = state->plan->variants.items[i].name,
			   *failure = state->variants[i].failure;
		if (state_has_runs(&state->variants[i]))
			json_array_append_new(names, json_string(name));
		else
			json_array_append_new(failed,
					      json_pack("{s:s, s:s}", "name", name, "reason",
							failure ? failure : "it has not run yet"));
	}
	AUTO_FREE char *path = xformat("%s/sweep.json", state->root);
	json_t *joins = json_array();
	ARRAY_EACH(join, &state->plan->joins)
		json_array_append_new(joins, json_string(*join));
	return json_save(path,
			 json_pack("{s:O, s:O, s:f, s:o}", "variants", names, "failed", failed,
				   "precision_pct", state->plan->precision_pct, "joins", joins));
}

void results_warn(const struct sweep_state *state)
{
	const struct plan_variant *variants = state->plan->variants.items;
	AUTO(reference_fini) struct reference reference = find_reference(state, variants->problem);
	if (!reference.answer)
		return;
	if (!reference.answer[strspn(reference.answer, " \t\r\n")])
		warn("`check` printed nothing, so there were no answers to compare.",
		     "Only its exit status was heeded.");
	if (reference.variant && state_has_runs(&state->variants[0]))
		say("crossprof: warning: the baseline gave no usable answer, so answers are "
		    "compared "
		    "with %s's.",
		    variants[reference.variant].name);
}
