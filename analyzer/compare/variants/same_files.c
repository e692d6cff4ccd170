#include "compare/variants/same_files.h"

#include "base/text.h"
#include "stored_sweep/layout.h"

/** Whether the programs have one build id, and no library that both sampled is another file. */
static bool ran_same_code(const struct profile *a, const struct profile *b)
{
	const struct profile_module *first = profile_binary(a), *second = profile_binary(b);
	if (!first || !second || !*first->build_id ||
	    strcmp(first->build_id, second->build_id) != 0)
		return false;
	ARRAY_EACH(own, &a->modules)
		ARRAY_EACH(other, &b->modules)
			if (own->kind == MODULE_LIBRARY &&
			    strcmp(base_name(own->path), base_name(other->path)) == 0 &&
			    strcmp(own->build_id, other->build_id) != 0)
				return false;
	return true;
}

/** Whether @other ran the same code as @variant. If so, this adds the warning. */
static bool check_pair(variant_list *variants, uint32_t variant, uint32_t other)
{
	struct variant *own = &variants->items[variant], *twin = &variants->items[other];
	const struct profile *profile = &variant_run(variants, variant)->profile,
			     *twin_profile = &variant_run(variants, other)->profile;
	if (!own->recipe || !twin->recipe || strcmp(own->recipe, twin->recipe) == 0 ||
	    !ran_same_code(profile, twin_profile))
		return false;
	const char *path = profile_binary(profile)->path;
	bool one_file = strcmp(path, profile_binary(twin_profile)->path) == 0;
	if (one_file && own->runs_from_build_dir)
		return false; // The program is an interpreter of what was built.
	if (one_file) {
		own->shares_file = twin->shares_file = true;
		warning_advise(
			warning_add(&own->warnings, "shared_file",
				    "it ran the same file as %s, %s, although their builds differ, "
				    "so neither is ranked or has a verdict.",
				    twin->name, path),
			"Have `build` write into \"$BUILD_DIR\", and `run` start the program "
			"there. A variable that only the runs need belongs in `run-matrix`.");
	} else if (!own->same_build || own->same_build != twin->same_build) {
		warning_advise(warning_add(&own->warnings, "identical_builds",
					   "its program is identical to that of %s.", twin->name),
			       "If they should differ, check that `build` uses its variables, and "
			       "compiles afresh into \"$BUILD_DIR\".");
	}
	return true;
}

/** Whether some file that no build made is another file in @b than in @a. */
static bool differ_outside_builds(const struct profile *a, const struct profile *b)
{
	ARRAY_EACH(own, &a->modules)
		ARRAY_EACH(other, &b->modules)
			if (!strstr(own->path, "/" STORED_BUILDS "/") &&
			    strcmp(base_name(own->path), base_name(other->path)) == 0 &&
			    strcmp(own->build_id, other->build_id) != 0)
				return true;
	return false;
}

static void mark_same_builds(variant_list *variants, uint32_t first)
{
	for (uint32_t variant = first; variant < variants->count; variant++) {
		struct variant *own = &variants->items[variant];
		for (uint32_t other = first; other < variant && !own->same_build; other++) {
			struct variant *twin = &variants->items[other];
			if (!own->code_key ||
			    compare_optional(own->code_key, twin->code_key) != 0 ||
			    differ_outside_builds(&variant_run(variants, variant)->profile,
						  &variant_run(variants, other)->profile))
				continue;
			if (!twin->same_build)
				twin->same_build = other + 1;
			own->same_build = twin->same_build;
		}
	}
}

void same_files_mark(variant_list *variants, uint32_t first)
{
	mark_same_builds(variants, first);
	for (uint32_t variant = first; variant < variants->count; variant++)
		for (uint32_t other = first;
		     other < variant && !check_pair(variants, variant, other);)
			other++;
	// The other variants of such a build ran that file too.
	for (uint32_t variant = first; variant < variants->count; variant++)
		for (uint32_t other = first; other < variants->count; other++)
			if (variants->items[other].shares_file &&
			    compare_optional(variants->items[variant].recipe,
					     variants->items[other].recipe) == 0)
				variants->items[variant].shares_file = true;
	for (uint32_t variant = first; variant < variants->count; variant++)
		if (variants->items[variant].shares_file)
			variants->items[variant].same_build = 0;
}
