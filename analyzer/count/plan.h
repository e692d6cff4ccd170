// Counting how often each block of a run's hot code runs, in a second run of the same binaries.
//
//	plan.c		chooses the functions, and writes the plan for collector/count/
//	blocks.c	cuts each into blocks, and probes.c finds where they can be patched
//	copy.c		writes their counting copies, with x86.c or aarch64.c
//	results.c	adds up what the processes report
//	solve.c		infers the counts that no counter saw
//	totals.c	turns counts into the work of frames and, with passes.c, of loops
#pragma once

#include "base/error.h"
#include "count/blocks.h"

struct planned_module {
	uint32_t module; // of the profile
	double share;    // of the run's time that its counted functions hold
	struct output out;
};

struct counting {
	struct profile *profile;
	const char *path; // of the profile
	struct resolver resolver;
	struct interner texts;
	hot_function_list hot;
	ARRAY(struct counted_function) functions; // those that were chosen, even if then refused
	ARRAY(struct planned_module) modules;
	uint32_t counter_count;
	uint32_t map_count;
};

/**
 * Plan the counting of @profile, which was loaded from @path. A program that has moved is looked
 * for among the @words of the command. Call counting_fini() whatever the result.
 */
struct error *counting_init(struct counting *counting, struct profile *profile, const char *path,
			    const string_list *words);
void counting_fini(struct counting *counting);

/** Write the plan to @path. It asks for roofs with @roof_threads, unless that is 0, on @cpus. */
struct error *counting_write_plan(const struct counting *counting, const char *path,
				  uint32_t roof_threads, const struct buffer *cpus);

/** The error for a file that is another build of @module. */
struct error *counting_other_build(const struct profile_module *module);

/** Whether another build of @planned makes the whole count pointless. */
bool planned_module_matters(const struct counting *counting, const struct planned_module *planned);

static inline uint32_t counting_module_of(const struct counting *counting, uint32_t module)
{
	ARRAY_EACH(planned, &counting->modules)
		if (planned->module == module)
			return (uint32_t)(planned - counting->modules.items);
	return NONE;
}
