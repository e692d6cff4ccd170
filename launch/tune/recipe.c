#include "tune/recipe.h"

#include "base/digest.h"
#include "base/text.h"
#include "compiler/flags.h"
#include "compiler/toolchains.h"
#include "compiler/variables.h"
#include "sweep/definitions.h"

#include <inttypes.h>

#define MAX_NAME_SIZE 160

// The values of these are lists, which a tweak adds to.
#define LIST_VARIABLES "LD_PRELOAD GLIBC_TUNABLES"

void cookbook_fini(struct cookbook *cookbook)
{
	starts_fini(&cookbook->starts);
	tweaks_fini(&cookbook->tweaks);
	free(cookbook->files.items);
	interner_fini(&cookbook->strings);
}

static const char *toolchain_of(const struct cookbook *cookbook, tweak_set tweaks)
{
	EACH_TWEAK(tweak, tweaks)
	if (cookbook->tweaks.list.items[tweak].toolchain)
		return cookbook->tweaks.list.items[tweak].toolchain;
	return NULL;
}

/** The value that a run of @variant would have for @name, or NULL. */
static const char *present_value(const struct plan_variant *variant, const char *name)
{
	const char *value = variables_get(&variant->variables, name);
	return value ? value : getenv(name);
}

/** Whether the user has chosen none of the variables of @tweak. A remedy may overrule the user. */
static bool is_free_to_set(const struct tweak *tweak, const struct plan_variant *variant)
{
	AUTO_FREE char *words = xstrdup(tweak->variables);
	bool is_new = false;
	for (char *rest = words, *value; (value = strsep(&rest, " "));) {
		const char *name = strsep(&value, "="), *present = present_value(variant, name);
		if (present && !tweak->remedy && !is_one_of(name, strlen(name), LIST_VARIABLES))
			return false;
		is_new |= !present || !value || !strstr(present, value);
	}
	return is_new;
}

/** A compiler that some start has is tried by way of that start. */
static bool is_new_compiler(const struct cookbook *cookbook, const char *toolchain)
{
	const char *family = compiler_family(toolchain);
	ARRAY_EACH(start, &cookbook->starts.list)
		if (compare_optional(start->family, family) == 0)
			return false;
	return true;
}

tweak_set cookbook_applicable(struct cookbook *cookbook, uint32_t start, tweak_set tweaks)
{
	const struct start *own = &cookbook->starts.list.items[start];
	const struct tweak *all = cookbook->tweaks.list.items;
	EACH_TWEAK(tweak, tweaks)
	if (all[tweak].toolchain &&
	    (!own->family || !is_new_compiler(cookbook, all[tweak].toolchain)))
		tweaks &= ~tweak_bit(tweak);
	const char *toolchain = toolchain_of(cookbook, tweaks);
	EACH_TWEAK(tweak, tweaks)
	if (all[tweak].traits.kind == TWEAK_VARIABLES
		    ? !is_free_to_set(&all[tweak], own->variant)
		    : !all[tweak].toolchain &&
			      !tweaks_spell(&cookbook->tweaks, &all[tweak], &own->notes, toolchain))
		tweaks &= ~tweak_bit(tweak);
	return tweaks;
}

/** The flags that @tweak adds to @candidate, or NULL. */
static const char *flags_of(struct cookbook *cookbook, const struct candidate *candidate,
			    uint32_t tweak)
{
	return tweaks_spell(&cookbook->tweaks, &cookbook->tweaks.list.items[tweak],
			    &cookbook->starts.list.items[candidate->start].notes,
			    toolchain_of(cookbook, candidate->tweaks));
}

const char *cookbook_words(struct cookbook *cookbook, const struct candidate *candidate,
			   uint32_t tweak)
{
	const struct tweak *own = &cookbook->tweaks.list.items[tweak];
	const char *flags = flags_of(cookbook, candidate, tweak);
	if (flags && own->variables)
		return intern_format(&cookbook->strings, "%s %s", flags, own->variables);
	return flags ? flags : own->variables ? own->variables : own->name;
}

static void add_words(struct buffer *text, const char *words)
{
	if (!words || !words[strspn(words, " ")])
		return;
	buffer_separate(text, " ");
	buffer_add(text, words + strspn(words, " "));
}

/** The start's @own flags, and then those of @tweaks, which are some of @candidate's. */
static const char *join_flags(struct cookbook *cookbook, const struct candidate *candidate,
			      const char *own, tweak_set tweaks)
{
	const struct tweak *all = cookbook->tweaks.list.items;
	const char *target = tweaks_own_target(
		&cookbook->tweaks, &cookbook->starts.list.items[candidate->start].notes);
	bool has_target = strstr(own, target);
	EACH_TWEAK(tweak, tweaks)
	has_target |= all[tweak].group == GROUP_TARGET;
	AUTO_BUFFER struct buffer flags = {0};
	add_words(&flags, own);
	// The level comes first, as users write it. It displaces the project's target, so that is
	// named again.
	EACH_TWEAK(tweak, tweaks)
	{
		if (all[tweak].group != GROUP_LEVEL)
			continue;
		add_words(&flags, flags_of(cookbook, candidate, tweak));
		add_words(&flags, has_target ? NULL : target);
	}
	EACH_TWEAK(tweak, tweaks)
	if (all[tweak].group != GROUP_LEVEL)
		add_words(&flags, flags_of(cookbook, candidate, tweak));
	return intern(&cookbook->strings, buffer_text(&flags));
}

static void variables_set(variable_list *variables, const char *name, const char *value)
{
	ARRAY_EACH(variable, variables) {
		if (strcmp(variable->name, name) == 0) {
			variable->value = value;
			return;
		}
	}
	ARRAY_PUSH(variables, (struct variable){.name = name, .value = value});
}

static const char *value_or_empty(const variable_list *variables, const char *name)
{
	const char *value = variables_get(variables, name);
	return value ? value : "";
}

/** A file that the user gave flags of its own keeps them, and gets none of the tweaks. */
static void list_file_flags(struct recipe *recipe, struct cookbook *cookbook,
			    const struct candidate *candidate, const char *own_flags)
{
	for (uint32_t file = 0; file < cookbook->files.count; file++) {
		tweak_set tweaks = candidate->tweaks;
		ARRAY_EACH(exception, &candidate->exceptions)
			tweaks &= exception->file == file ? ~tweak_bit(exception->tweak) : tweaks;
		if (tweaks != candidate->tweaks)
			variables_set(&recipe->file_flags, cookbook->files.items[file],
				      join_flags(cookbook, candidate, own_flags, tweaks));
	}
	AUTO_FREE char *lines =
		xstrdup(value_or_empty(&recipe->build.variables, FILE_FLAGS_VARIABLE));
	for (char *rest = lines, *file; rest;) {
		const char *flags = file_flags_split(strsep(&rest, "\n"), &file);
		if (flags)
			variables_set(&recipe->file_flags, intern(&cookbook->strings, file),
				      intern(&cookbook->strings, flags + strspn(flags, " \t")));
	}
}

static void set_build_variables(struct recipe *recipe, struct cookbook *cookbook,
				const struct candidate *candidate)
{
	variable_list *variables = &recipe->build.variables;
	const char *own_flags = value_or_empty(variables, FLAGS_VARIABLE);
	const char *toolchain = toolchain_of(cookbook, candidate->tweaks);
	if (toolchain)
		variables_set(variables, COMPILER_VARIABLE, toolchain);
	toolchain = value_or_empty(variables, COMPILER_VARIABLE);
	recipe->toolchain = *toolchain ? toolchain : NULL;
	recipe->flags = join_flags(cookbook, candidate, own_flags, candidate->tweaks);
	list_file_flags(recipe, cookbook, candidate, own_flags);
	// Even an empty value gives the build its own copy of the project.
	if (recipe->build.scripts.build)
		variables_set(variables, FLAGS_VARIABLE, recipe->flags);
	AUTO_BUFFER struct buffer lines = {0};
	ARRAY_EACH(file, &recipe->file_flags)
		buffer_format(&lines, "%s%s:%s%s", lines.length ? "\n" : "", file->name,
			      *file->value ? " " : "", file->value);
	if (candidate->exceptions.count)
		variables_set(variables, FILE_FLAGS_VARIABLE,
			      intern(&cookbook->strings, lines.bytes));
}

static void add_run_variables(struct recipe *recipe, struct cookbook *cookbook, const char *words)
{
	AUTO_FREE char *copy = xstrdup(words);
	for (char *rest = copy, *value; (value = strsep(&rest, " "));) {
		const char *name = intern(&cookbook->strings, strsep(&value, "="));
		if (!value)
			continue;
		const char *present = variables_get(&recipe->added_variables, name);
		present = present ? present : present_value(recipe->variant, name);
		bool extends = present && *present && is_one_of(name, strlen(name), LIST_VARIABLES);
		variables_set(&recipe->added_variables, name,
			      extends ? intern_format(&cookbook->strings, "%s:%s", present, value)
				      : intern(&cookbook->strings, value));
	}
}

static const char *name_of(struct cookbook *cookbook, const struct candidate *candidate,
			   const struct plan_variant *variant)
{
	AUTO_BUFFER struct buffer name = {0};
	if (!candidate->tweaks || cookbook->plan->variants.count > 1)
		buffer_add(&name, variant->name);
	EACH_TWEAK(tweak, candidate->tweaks)
	{
		buffer_separate(&name, "+");
		buffer_add(&name, cookbook->tweaks.list.items[tweak].name);
	}
	uint64_t digest = digest_text(0, name.bytes);
	ARRAY_EACH(exception, &candidate->exceptions)
		digest += digest_number(exception->tweak, exception->file);
	if (name.length > MAX_NAME_SIZE || candidate->exceptions.count) {
		size_t length = name.length < MAX_NAME_SIZE ? name.length : MAX_NAME_SIZE;
		while ((buffer_text(&name)[length] & 0xc0) ==
		       0x80) // A character is not cut in two.
			length--;
		buffer_truncate(&name, length);
		buffer_format(&name, "%s.%04" PRIx64, candidate->exceptions.count ? "+strict" : "",
			      digest >> 48);
	}
	return intern(&cookbook->strings, name.bytes);
}

/** All names have one length, since a program may hold the path of its build. */
static const char *build_name_of(struct cookbook *cookbook, const struct recipe *recipe,
				 const char *start_name)
{
	uint64_t digest = digest_text(0, start_name);
	ARRAY_EACH(variable, &recipe->build.variables)
		digest += definition_variable_digest(variable);
	// A run works in its build's copy of the project, which two runs in turns cannot share.
	if (cookbook->plan->takes_turns)
		ARRAY_EACH(variable, &recipe->added_variables)
			digest += definition_variable_digest(variable);
	return intern_format(&cookbook->strings, "try-%012" PRIx64, digest >> 16);
}

void recipe_init(struct recipe *recipe, struct cookbook *cookbook,
		 const struct candidate *candidate, const struct plan_variant *variant)
{
	const struct plan_build *build = &cookbook->plan->builds.items[variant->build];
	*recipe = (struct recipe){.name = name_of(cookbook, candidate, variant),
				  .variant = variant,
				  .build.scripts = build->scripts};
	ARRAY_EACH(variable, &build->variables)
		ARRAY_PUSH(&recipe->build.variables, *variable);
	set_build_variables(recipe, cookbook, candidate);

	ARRAY_EACH(variable, &recipe->build.variables)
		ARRAY_PUSH(&recipe->variables, *variable);

	const struct node *run_matrix = plan_setting(cookbook->plan, "run-matrix");
	ARRAY_EACH(variable, &variant->variables)
		if (run_matrix && node_get(run_matrix, variable->name))
			variables_set(&recipe->variables, variable->name, variable->value);
	EACH_TWEAK(tweak, candidate->tweaks)
	if (cookbook->tweaks.list.items[tweak].variables)
		add_run_variables(recipe, cookbook, cookbook->tweaks.list.items[tweak].variables);
	ARRAY_EACH(variable, &recipe->added_variables)
		variables_set(&recipe->variables, variable->name, variable->value);
	recipe->build.name = build_name_of(cookbook, recipe, build->name);
}

void recipe_fini(struct recipe *recipe)
{
	free(recipe->build.variables.items);
	free(recipe->variables.items);
	free(recipe->added_variables.items);
	free(recipe->file_flags.items);
}
