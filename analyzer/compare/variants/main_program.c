#include "compare/variants/main_program.h"

#include "base/text.h"
#include "names/programs.h"
#include "names/runtimes.h"

// Two builds of one program sample somewhat different functions, but share at least this part of
// all their sources and functions.
#define LEAST_LIKENESS 0.25

// A program is more like its namesake than like any other.
#define NAMESAKE_LIKENESS 2

static bool is_program(const struct profile_module *module)
{
	return module->kind == MODULE_BINARY || module->kind == MODULE_PROGRAM;
}

/** List the sources of @module and its functions, other than those that every program has. */
static void list_names(const struct profile *profile, const struct profile_module *module,
		       struct interner *names)
{
	uint32_t index = (uint32_t)(module - profile->modules.items);
	ARRAY_EACH(unit, &profile->units)
		if (unit->module == index)
			intern(names, base_name(unit->path));
	ARRAY_EACH(function, &profile->functions)
		if (function->module == index && function->kind == FUNCTION_SYMBOL &&
		    strcmp(function->name, "main") != 0 && !strchr(function->name, '@') &&
		    !symbol_is_startup_code(function->name))
			intern(names, function->name);
}

static double likeness(const struct profile *profile, const struct profile_module *module,
		       const struct profile *other_profile, const struct profile_module *other)
{
	AUTO_INTERNER struct interner names = {0};
	AUTO_INTERNER struct interner other_names = {0};
	list_names(profile, module, &names);
	list_names(other_profile, other, &other_names);
	uint32_t shared = 0;
	ARRAY_EACH(name, &names.strings)
		shared += interner_find(&other_names, *name) != NONE;
	double share =
		shared ? (double)shared / (names.strings.count + other_names.strings.count - shared)
		       : 0;
	bool are_namesakes = strcmp(base_name(module->path), base_name(other->path)) == 0;
	return (share >= LEAST_LIKENESS ? share : 0) + (are_namesakes ? NAMESAKE_LIKENESS : 0);
}

static bool has_namesake(const struct profile *profile, const struct profile_module *program)
{
	ARRAY_EACH(module, &profile->modules)
		if (is_program(module) &&
		    strcmp(base_name(module->path), base_name(program->path)) == 0)
			return true;
	return false;
}

/** The program with most time that is no file tool, and has no namesake in any @reference. */
static const struct profile_module *find_other(const struct profile *profile,
					       const struct profile *reference)
{
	AUTO_FREE uint64_t *module_ns = xcalloc(profile->modules.count, sizeof *module_ns);
	ARRAY_EACH(frame, &profile->frames)
		module_ns[profile->functions.items[frame->function].module] += frame->self_ns;
	const struct profile_module *best = NULL;
	ARRAY_EACH(module, &profile->modules)
		if (module->kind == MODULE_PROGRAM && !program_is_file_tool(module->path) &&
		    !(reference && has_namesake(reference, module)) &&
		    (!best || module_ns[module - profile->modules.items] >
				      module_ns[best - profile->modules.items]))
			best = module;
	return best;
}

/** The program of @profile that stands for the `binary` of @reference; or NULL. */
static const struct profile_module *find_counterpart(const struct profile *profile,
						     const struct profile *reference)
{
	const struct profile_module *own = profile_binary(profile), *best = own,
				    *wanted = profile_binary(reference);
	double most = likeness(profile, own, reference, wanted);
	ARRAY_EACH(module, &profile->modules) {
		double value = module->kind == MODULE_PROGRAM
				       ? likeness(profile, module, reference, wanted)
				       : 0;
		if (value > most) {
			most = value;
			best = module;
		}
	}
	if (most > 0)
		return best;
	// Nothing resembles it, as with stripped builds, so it is the one that the reference lacks.
	return has_namesake(reference, own) ? find_other(profile, reference) : NULL;
}

static void make_binary(struct profile *profile, const struct profile_module *chosen)
{
	ARRAY_EACH(module, &profile->modules)
		if (chosen && is_program(module))
			module->kind = module == chosen ? MODULE_BINARY : MODULE_PROGRAM;
}

void main_program_align(variant_list *variants)
{
	struct run *last = &variants->runs.items[variants->runs.count - 1];
	struct profile *profile = &last->profile;
	if (!profile_binary(profile))
		return;
	// Profiles of formats 1 and 2 may have a file tool as their `binary`.
	if (program_is_file_tool(profile_binary(profile)->path))
		make_binary(profile, find_other(profile, NULL));
	if (!find_other(profile, NULL))
		return;
	for (const struct run *run = variants->runs.items; run < last; run++)
		if (!run->imported && profile_binary(&run->profile)) {
			make_binary(profile, find_counterpart(profile, &run->profile));
			return;
		}
}
