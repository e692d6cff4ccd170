// Counting how often each block of a run's hot code runs, in a second run of the same binaries.
//
// Each hot function gets a copy with a counter in every block, and patches lead into the copy:
//
//	original, before	original, after		copy
//
//	mov  rbx, rax		mov  rbx, rax
//	mov  edi, 100  ------>	jmp  copy  ---------->	mov  edi, 100
//	sub  edi, ebp		sub  edi, ebp		inc  gs:[counter]	flags are dead here
//	call next		call next  <------+	sub  edi, ebp
//						  +---	jmp  original
//
// Harm does not depend on this analysis being complete. A patch lies within one instruction, and
// does what that instruction did. All other bytes stay, so code that is entered in an unforeseen
// place runs as it always did, uncounted until it meets a patch. Calls are made from the original,
// so return addresses, exceptions and shadow stacks are as they were.
//
//	plan.c		chooses the functions, and plan_file.c writes the plan for collector/count/
//	entries.c	finds where control may enter them, with landing_pads.c
//	blocks.c	cuts each into blocks, and probes.c chooses the instructions to patch
//	copy.c		writes the copies, with the processor's file in arch/
//	results.c	adds up what the processes report
//	solve.c		infers the counts that no counter saw
//	samples.c	checks them against the samples of the counting run
//	same_work.c	judges whether that run did the work that was recorded, with clocks.c
//	traffic.c	estimates what the hot loops move through the caches
//	peaks.c		finds the least time that arithmetic can take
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
	ARRAY(struct counted_function) functions; // all that were chosen, even if then refused
	ARRAY(struct planned_module) modules;
	uint32_t counter_count;
	uint32_t map_count;
	uint32_t stub_page_count;
};

/**
 * Plan the counting of @profile, which was loaded from @path. A program that has moved is looked
 * for among the @words of the command. Call counting_fini() whatever the result.
 */
struct error *counting_init(struct counting *counting, struct profile *profile, const char *path,
			    const string_list *words);
void counting_fini(struct counting *counting);

static inline bool module_is_program(const struct profile_module *module)
{
	return module->kind == MODULE_BINARY || module->kind == MODULE_PROGRAM;
}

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
