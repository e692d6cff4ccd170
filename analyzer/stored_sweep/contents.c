#include "stored_sweep/contents.h"

#include "base/text.h"

#include <math.h>

void build_definition_fini(struct build_definition *definition)
{
	free(definition->variables.items);
}

void repeat_definition_fini(struct repeat_definition *definition)
{
	free(definition->record_options.items);
	free(definition->variables.items);
}

void stored_build_fini(struct stored_build *build)
{
	build_definition_fini(&build->definition);
	interner_fini(&build->strings);
}

void stored_repeat_fini(struct stored_repeat *repeat)
{
	repeat_definition_fini(&repeat->definition);
	interner_fini(&repeat->strings);
}

void stored_variant_fini(struct stored_variant *variant)
{
	free(variant->metrics.items);
	interner_fini(&variant->strings);
}

const char *const tuning_outcome_names[TUNING_OUTCOMES] = {
	[TUNING_KEPT] = "kept",           [TUNING_DROPPED] = "dropped",
	[TUNING_SAME_CODE] = "same_code", [TUNING_WRONG_ANSWER] = "wrong_answer",
	[TUNING_FAILED] = "failed",
};

void stored_tuning_fini(struct stored_tuning *tuning)
{
	free(tuning->file_flags.items);
	free(tuning->build_variables.items);
	free(tuning->env.items);
	free(tuning->tweaks.items);
	ARRAY_EACH(candidate, &tuning->candidates)
		free(candidate->env.items);
	free(tuning->candidates.items);
	free(tuning->notes.items);
}

void stored_sweep_fini(struct stored_sweep *sweep)
{
	stored_tuning_fini(&sweep->tuning);
	free(sweep->variants.items);
	free(sweep->failures.items);
	free(sweep->joins.items);
	interner_fini(&sweep->strings);
}

static bool has_variable(const stored_variable_list *variables,
			 const struct stored_variable *wanted)
{
	ARRAY_EACH(variable, variables)
		if (strcmp(variable->name, wanted->name) == 0)
			return strcmp(variable->value, wanted->value) == 0;
	return false;
}

static bool variables_equal(const stored_variable_list *a, const stored_variable_list *b)
{
	if (a->count != b->count)
		return false;
	ARRAY_EACH(variable, a)
		if (!has_variable(b, variable))
			return false;
	return true;
}

static bool texts_equal(const stored_text_list *a, const stored_text_list *b)
{
	if (a->count != b->count)
		return false;
	for (uint32_t i = 0; i < a->count; i++)
		if (strcmp(a->items[i], b->items[i]) != 0)
			return false;
	return true;
}

bool build_definitions_equal(const struct build_definition *a, const struct build_definition *b)
{
	return compare_optional(a->folder, b->folder) == 0 &&
	       compare_optional(a->setup, b->setup) == 0 &&
	       compare_optional(a->build, b->build) == 0 &&
	       variables_equal(&a->variables, &b->variables);
}

bool repeat_definitions_equal(const struct repeat_definition *a, const struct repeat_definition *b)
{
	return compare_optional(a->build_id, b->build_id) == 0 &&
	       compare_optional(a->run, b->run) == 0 && a->takes_turns == b->takes_turns &&
	       texts_equal(&a->record_options, &b->record_options) &&
	       variables_equal(&a->variables, &b->variables);
}

double stored_variant_metric(const struct stored_variant *variant, const char *repeat)
{
	ARRAY_EACH(metric, &variant->metrics)
		if (strcmp(metric->repeat, repeat) == 0)
			return metric->value;
	return NAN;
}
