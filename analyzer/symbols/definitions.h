// Finding a function's definition in the debug data by its symbol, where its address cannot serve:
// a function that was folded into another has no address of its own.
#pragma once

#include "symbols/debug.h"

typedef ARRAY(Dwarf_Die) die_list;

/** Zero it, and set `debug`. */
struct definitions {
	struct debug *debug;
	// The definitions of all units are indexed when one is first missed in the likely unit.
	bool is_indexed;
	struct interner names;
	struct map last_by_name;
	ARRAY(struct indexed_definition {
		Dwarf_Die die;
		uint32_t previous; // of the same name, or NONE
	})
	all;
};

void definitions_fini(struct definitions *definitions);

/** Whether @die describes the function that @symbol names, or that it is a clone of. */
bool definition_has_symbol(struct debug *debug, Dwarf_Die *die, const char *symbol);

/**
 * Find the definition of @symbol. It is looked for first in the source file of @near, which may be
 * NULL. @unit is the base name of the file that a local symbol is from, or NULL.
 */
bool definitions_find(struct definitions *definitions, const char *symbol, const char *unit,
		      Dwarf_Die *near, Dwarf_Die *found);

/** Add every function that is said to start at @address. */
void definitions_at(struct debug *debug, uint64_t address, die_list *found);

/**
 * Add the static functions in the unit of @die that were neither emitted nor inlined, and that have
 * the same types of result, parameters and variables as @die.
 */
void definitions_vanished_like(struct debug *debug, Dwarf_Die *die, die_list *found);
