// The sampled code of a run, by the function that holds it, with the hot ones disassembled.
#pragma once

#include "base/error.h"
#include "code/listing.h"
#include "symbols/resolver.h"

struct hot_function {
	uint32_t frame; // of a function that is not inlined
	uint32_t module;
	uint64_t self_ns;
	index_list addresses;          // of the resolver's, those with time or a hot call
	struct range range;            // to disassemble; empty unless it is hot
	instruction_list instructions; // at their addresses in the file
	bool calls_hot_code;
	bool ends_midway; // The function's last instruction reaches past the range.
};

typedef ARRAY(struct hot_function) hot_function_list;

/** List the functions, hottest first, without ranges. Returns the time of all. */
uint64_t hot_functions_list(hot_function_list *functions, const struct resolver *resolver);
void hot_functions_fini(hot_function_list *functions);

/** Disassemble the ranges of those for @machine. The instructions' texts are kept in @texts. */
struct error *hot_functions_disassemble(hot_function_list *functions,
					const struct resolver *resolver, int machine,
					struct interner *texts);

/**
 * Do both for the hottest functions, and for those that hold the addresses @calls. @notes gains a
 * sentence for each failure to disassemble.
 */
void hot_functions_init(hot_function_list *functions, const struct resolver *resolver,
			const index_list *calls, struct interner *texts, string_list *notes);
