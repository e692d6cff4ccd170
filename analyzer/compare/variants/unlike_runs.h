// Keeping runs that share a folder, but are no repeats of each other, out of one mean.
#pragma once

#include "compare/variants/variant.h"

/** What may stand in a run's command because it is that run. */
struct run_label {
	const char *name; // the name of its folder
	uint32_t place;   // its place among the folder's runs, from 1
};

/**
 * Whether two commands differ at most as those of repeats do: in the name or number of the run, and
 * in where output goes.
 */
bool commands_are_repeats(const char *a, struct run_label a_label, const char *b,
			  struct run_label b_label);

/**
 * Split the last variant if its runs differ in command, build, ranks or threads. Each part is
 * called NAME/RUN, after its first run.
 */
void unlike_runs_split(variant_list *variants);
