#include "sweep/matrix.h"

#include "base/text.h"
#include "stored_sweep/layout.h"
#include "sweep/axes.h"

#include <fnmatch.h>

#define MAX_COMBINATIONS 10000
#define MAX_VARIANTS 1000
#define MAX_NAME_SIZE 200
#define UNNAMED "default"

#define LABEL_REMEDY "Give the values labels of your own, as in FLAGS: {fast: -O3, small: -Os}."

struct expansion {
	struct plan *plan;
	struct axes axes;
	const struct node *exclusions;
	bool *exclusion_is_used;
	struct map build_by_name;
	struct map variant_by_name;
	index_list build_numbers; // the number of each build's combination
};

static void expansion_fini(struct expansion *expansion)
{
	axes_fini(&expansion->axes);
	free(expansion->exclusion_is_used);
	map_fini(&expansion->build_by_name);
	map_fini(&expansion->variant_by_name);
	free(expansion->build_numbers.items);
}

static struct variable *find_variable(const variable_list *variables, const char *name)
{
	ARRAY_EACH(variable, variables)
		if (variable->name == name)
			return variable;
	return NULL;
}

/** One choice from each axis: a variant, or a build if the axes of `run-matrix` are left out. */
struct combination {
	const char *name;
	const struct node *place;
	struct scripts scripts;
	variable_list variables;
};

static void combination_fini(struct combination *combination)
{
	free(combination->variables.items);
}

static uint32_t count_combinations(const struct axes *axes, uint32_t axis_count)
{
	uint64_t count = 1;
	for (uint32_t i = 0; i < axis_count && count <= MAX_COMBINATIONS; i++)
		count *= axes->list.items[i].choices.count;
	return (uint32_t)count;
}

/** The last axis varies fastest with @number. */
static struct combination combine(struct expansion *expansion, uint32_t axis_count, uint32_t number)
{
	struct plan *plan = expansion->plan;
	struct combination combination = {.place = plan->document.root, .scripts = plan->scripts};
	AUTO_BUFFER struct buffer name = {0};
	uint32_t stride = count_combinations(&expansion->axes, axis_count);
	for (uint32_t i = 0; i < axis_count; i++) {
		const struct axis *axis = &expansion->axes.list.items[i];
		stride /= axis->choices.count;
		const struct choice *choice =
			&axis->choices.items[number / stride % axis->choices.count];
		if (choice->label) {
			buffer_separate(&name, "_");
			buffer_add(&name, choice->label);
			combination.place = choice->place;
		}
		if (choice->has_scripts)
			combination.scripts = choice->scripts;
		ARRAY_EACH(variable, &choice->variables) {
			struct variable *earlier =
				find_variable(&combination.variables, variable->name);
			if (earlier)
				*earlier = *variable;
			else
				ARRAY_PUSH(&combination.variables, *variable);
		}
	}
	combination.name = intern(&plan->document.strings, name.length ? name.bytes : UNNAMED);
	return combination;
}

static bool has_value(const struct variable *variable, const struct node *wanted)
{
	ARRAY_EACH(item, &wanted->entries)
		if (item->value->kind == NODE_TEXT && has_value(variable, item->value))
			return true;
	return wanted->kind == NODE_TEXT &&
	       (wanted->text == variable->value || wanted->text == variable->label);
}

static bool excludes(const struct node *exclusion, const struct combination *combination)
{
	if (exclusion->kind == NODE_TEXT)
		return fnmatch(exclusion->text, combination->name, 0) == 0;
	ARRAY_EACH(entry, &exclusion->entries) {
		const struct variable *variable =
			find_variable(&combination->variables, entry->key->text);
		if (!variable || !has_value(variable, entry->value))
			return false;
	}
	return true;
}

static struct error *check_is_variable(const struct expansion *expansion, const struct node *name)
{
	ARRAY_EACH(known, &expansion->axes.names)
		if (*known == name->text)
			return NULL;
	return error_suggest(document_error(&expansion->plan->document, name,
					    "the file sets no variable `%s`", name->text),
			     name->text, expansion->axes.names.items, expansion->axes.names.count);
}

// A setting that takes a list takes a lone item too.
static uint32_t count_items(const struct node *node)
{
	return !node ? 0 : node->kind == NODE_LIST ? node->entries.count : 1;
}

static const struct node *item_at(const struct node *node, uint32_t index)
{
	return node->kind == NODE_LIST ? node->entries.items[index].value : node;
}

static struct error *check_references(const struct expansion *expansion)
{
	for (uint32_t i = 0; i < count_items(expansion->exclusions); i++) {
		const struct node *exclusion = item_at(expansion->exclusions, i);
		if (exclusion->kind == NODE_LIST)
			return document_error(&expansion->plan->document, exclusion,
					      "an exclusion must be a variant's name, or a mapping "
					      "such as {CC: clang, FLAGS: fast}");
		ARRAY_EACH(entry, &exclusion->entries)
			TRY(check_is_variable(expansion, entry->key));
	}
	const struct node *inputs = plan_setting(expansion->plan, "check-per");
	for (uint32_t i = 0; i < count_items(inputs); i++)
		TRY(check_is_variable(expansion, item_at(inputs, i)));
	return NULL;
}

static const char *problem_of(struct plan *plan, const variable_list *variables)
{
	const struct node *inputs = plan_setting(plan, "check-per");
	struct buffer values = {0};
	for (uint32_t i = 0; i < count_items(inputs); i++) {
		const struct variable *input = find_variable(variables, item_at(inputs, i)->text);
		buffer_add_shell_word(&values, input ? input->value : "");
		buffer_add_char(&values, ' ');
	}
	return intern_owned(&plan->document.strings, buffer_take(&values));
}

static const char *problem_name_of(struct plan *plan, const variable_list *variables)
{
	const struct node *inputs = plan_setting(plan, "check-per");
	if (!count_items(inputs))
		return NULL;
	// Two labels may stand for one value.
	const char *problem = problem_of(plan, variables);
	ARRAY_EACH(earlier, &plan->variants)
		if (earlier->problem == problem)
			return earlier->problem_name;
	struct buffer name = {0};
	for (uint32_t i = 0; i < count_items(inputs); i++) {
		const struct variable *input = find_variable(variables, item_at(inputs, i)->text);
		buffer_separate(&name, " ");
		buffer_format(&name, "%s=%s", item_at(inputs, i)->text,
			      !input         ? ""
			      : input->label ? input->label
					     : input->value);
	}
	return intern_owned(&plan->document.strings, buffer_take(&name));
}

static struct error *reserve_name(const struct plan *plan, struct map *names,
				  const struct combination *combination)
{
	const char *name = combination->name;
	uint32_t *taken = map_at(names, interned_key(name));
	struct error *error = NULL;
	if (*taken != NONE)
		error = error_new("two variants would both be called %s", name);
	else if (strlen(name) > MAX_NAME_SIZE)
		error = error_new("the name %.40s... is longer than the limit of %d bytes", name,
				  MAX_NAME_SIZE);
	else if (stored_name_is_reserved(name))
		error = error_new(
			"a variant cannot be called %s, since the sweep's folder needs that name",
			name);
	*taken = 0;
	if (!error)
		return NULL;
	return error_advise(
		error_wrap(error, "%s, line %u", plan->document.path, combination->place->line),
		LABEL_REMEDY);
}

static struct error *add_build(struct expansion *expansion, uint32_t number)
{
	struct plan *plan = expansion->plan;
	AUTO(combination_fini)
	struct combination build = combine(expansion, expansion->axes.build_axes, number);
	TRY(reserve_name(plan, &expansion->build_by_name, &build));
	if (!build.scripts.run)
		return error_advise(
			document_error(&plan->document, plan->document.root, "`run` is missing"),
			"Add the command to profile, as in `run: mpirun -n 2 ./solver`.");
	ARRAY_PUSH(&plan->builds, (struct plan_build){
					  .name = build.name,
					  .scripts = build.scripts,
					  .variables = build.variables,
				  });
	build.variables.items = NULL;
	ARRAY_PUSH(&expansion->build_numbers, number);
	return NULL;
}

static struct error *add_variant(struct expansion *expansion, uint32_t number, uint32_t build)
{
	struct plan *plan = expansion->plan;
	AUTO(combination_fini)
	struct combination variant = combine(expansion, expansion->axes.list.count, number);
	bool is_excluded = false;
	for (uint32_t i = 0; i < count_items(expansion->exclusions); i++)
		if (excludes(item_at(expansion->exclusions, i), &variant))
			is_excluded = expansion->exclusion_is_used[i] = true;
	if (is_excluded)
		return NULL;
	if (plan->variants.count == MAX_VARIANTS)
		return error_advise(document_error(&plan->document, variant.place,
						   "there are more than the limit of %d variants",
						   MAX_VARIANTS),
				    "Exclude some, or split the sweep.");
	TRY(reserve_name(plan, &expansion->variant_by_name, &variant));
	const index_list *built = &expansion->build_numbers;
	if (!built->count || built->items[built->count - 1] != build)
		TRY(add_build(expansion, build));
	const char *problem_name = problem_name_of(plan, &variant.variables);
	ARRAY_PUSH(&plan->variants, (struct plan_variant){
					    .name = variant.name,
					    .build = plan->builds.count - 1,
					    .variables = variant.variables,
					    .problem = problem_of(plan, &variant.variables),
					    .problem_name = problem_name,
				    });
	variant.variables.items = NULL;
	return NULL;
}

struct error *matrix_expand(struct plan *plan)
{
	AUTO(expansion_fini)
	struct expansion expansion = {.plan = plan, .exclusions = plan_setting(plan, "exclude")};
	expansion.exclusion_is_used = xcalloc(count_items(expansion.exclusions), sizeof(bool));
	const struct axes *axes = &expansion.axes;
	TRY(axes_read(&expansion.axes, plan));
	TRY(check_references(&expansion));

	uint32_t count = count_combinations(axes, axes->list.count);
	if (count > MAX_COMBINATIONS)
		return error_advise(
			document_error(&plan->document,
				       axes->list.items[axes->list.count - 1].choices.items->place,
				       "the matrices have more than the limit of %d combinations",
				       MAX_COMBINATIONS),
			"Split the sweep, or list the wanted ones under `variants`.");
	uint32_t per_build = count / count_combinations(axes, axes->build_axes);
	for (uint32_t number = 0; number < count; number++)
		TRY(add_variant(&expansion, number, number / per_build));

	for (uint32_t i = 0; i < count_items(expansion.exclusions); i++)
		if (!expansion.exclusion_is_used[i])
			return error_advise(
				document_error(&plan->document, item_at(expansion.exclusions, i),
					       "this exclusion matches no variant"),
				"Check it against the labels and values, or remove it.");
	if (!plan->variants.count)
		return document_error(&plan->document, expansion.exclusions,
				      "`exclude` leaves no variant");
	return NULL;
}
