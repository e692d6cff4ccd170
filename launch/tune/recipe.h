// A candidate in the terms of a sweep: a variant of the user's file, with more variables.
#pragma once

#include "tune/starts.h"
#include "tune/tweaks.h"

/** What gives a candidate's numbers their meaning. */
struct cookbook {
	const struct plan *plan;
	struct starts starts;
	struct tweaks tweaks;
	ARRAY(const char *) files; // These are the baseline's sources, sorted.
	struct interner strings;
};

void cookbook_fini(struct cookbook *cookbook);

/** Those of @tweaks that would change something for @start, and that its compiler accepts. */
tweak_set cookbook_applicable(struct cookbook *cookbook, uint32_t start, tweak_set tweaks);

/** What @tweak adds to @candidate, as the user would type it. */
const char *cookbook_words(struct cookbook *cookbook, const struct candidate *candidate,
			   uint32_t tweak);

/** The cookbook owns the strings. */
struct recipe {
	const char *name;
	const struct plan_variant *variant; // It is the user's.
	struct plan_build build;            // Builds that are made alike have the same name.
	variable_list variables;            // The build's come first.
	variable_list added_variables;      // These are the ones that tweaks give the run.
	variable_list file_flags;           // The name of each is a file's.
	const char *toolchain;              // NULL for the project's own
	const char *flags;
};

/** Apply @candidate to @variant, which is its start, or that start's like in another workload. */
void recipe_init(struct recipe *recipe, struct cookbook *cookbook,
		 const struct candidate *candidate, const struct plan_variant *variant);
void recipe_fini(struct recipe *recipe);
