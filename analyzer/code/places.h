// The source positions of one function's instructions, through the calls inlined into it.
//
// debug_locate() searches a function's entries for each address, which is too slow for every
// instruction of a large one. Here the calls in a scope are indexed when it is first entered.
#pragma once

#include "names/files.h"
#include "symbols/resolver.h"

/** A source line within a scope. A zeroed place is unknown. */
struct place {
	uint32_t scope;
	uint32_t line;
	const char *file; // one of the profile's strings
};

/** The function itself, which is scope 0, or one inlined call within it. */
struct scope {
	uint32_t depth;
	uint32_t frame; // the call's frame, or its caller's if it was never sampled
	struct place call;
	const char *file; // where its function is declared, or NULL
	uint32_t line;
	Dwarf_Die die;
	bool indexed;
	debug_range_list calls; // the calls directly in this scope, as indexes of places.calls
};

struct places {
	struct resolver_module *module;
	const struct resolver *resolver;

	ARRAY(struct scope) scopes;
	ARRAY(struct inlined_call {
		Dwarf_Die die;
		uint32_t scope; // NONE until it is entered
	})
	calls;
	struct map file_by_entry; // from a name in the line table to one of the profile's strings
};

/** Prepare to look up addresses in the function of @frame, which is in @module. */
void places_init(struct places *places, const struct resolver *resolver, uint32_t module,
		 uint32_t frame);
void places_fini(struct places *places);

/** The place of @address, in the innermost inlined call that has a line for it. */
struct place places_locate(struct places *places, uint64_t address);

/** The innermost scope that holds @address, with a line for it or not. */
uint32_t places_scope_at(struct places *places, uint64_t address);

/** The line of @scope that holds @place or the inlined call leading to it; else unknown. */
struct place places_within(const struct places *places, struct place place, uint32_t scope);

/** If @place is in a system header, the user's call that inlined it; otherwise @place. */
struct place places_in_own_code(const struct places *places, struct place place);
