// A binary's DWARF, indexed to find the function, line and enclosing scope of an address. Units are
// found by their own ranges, since clang writes no .debug_aranges. A unit's tree is walked once,
// when it is first needed.
#pragma once

#include "profile/profile.h"
#include "symbols/binary.h"

struct debug_range {
	struct range range;
	uint32_t index; // of a unit, a scope or an inlined call
};

typedef ARRAY(struct debug_range) debug_range_list;

struct debug_unit {
	Dwarf_Die die;  // with split DWARF, the skeleton
	Dwarf_Die tree; // the unit that holds the functions: `die`, or its split unit
	debug_range_list functions;
};

/** A function, type, namespace or module. Blocks are skipped over. */
struct debug_scope {
	Dwarf_Die die;
	uint32_t parent;
};

struct debug_lambda {
	const char *file;
	uint32_t line;
	uint32_t scope;
};

struct debug {
	Dwarf *dwarf;   // NULL without debug data
	uint64_t shift; // added to an address of the file to give DWARF's
	ARRAY(struct debug_unit) units;
	debug_range_list unit_ranges;
	ARRAY(struct debug_scope) scopes;
	ARRAY(struct debug_lambda) lambdas;
	struct map scope_by_die;
	struct map definition_by_die; // the scope that defines a local class's method
	struct map walked_trees;
	// The calls that are inlined directly into a function or a call are indexed at its first
	// use.
	ARRAY(Dwarf_Die) inlined_calls;
	ARRAY(debug_range_list) call_ranges;
	struct map calls_by_die;
	struct interner *strings;
};

/** The strings that the functions below return are interned in @strings. */
void debug_init(struct debug *debug, const struct binary *binary, struct interner *strings);
void debug_fini(struct debug *debug);

#define MAX_INLINE_DEPTH 64

struct debug_place {
	const char *file; // or NULL
	uint32_t line;
	uint32_t depth; // 0 if no function is described here
	// The function that was not inlined comes first, then the calls inlined into it.
	Dwarf_Die functions[MAX_INLINE_DEPTH];
};

void debug_locate(struct debug *debug, uint64_t address, struct debug_place *place);

/** The first line-table row at @address, which for an OpenMP region is its directive's. */
bool debug_entry_line(struct debug *debug, uint64_t address, const char **file, uint32_t *line);

/** The scopes in the unit of @die, as indexes of debug.scopes: the first is returned. */
uint32_t debug_unit_scopes(struct debug *debug, Dwarf_Die *die, uint32_t *end);

/** The ranges of @unit's functions, sorted, with indexes of debug.scopes. The first is empty. */
const debug_range_list *debug_unit_functions(struct debug *debug, struct debug_unit *unit);

/** The entry that @die is a concrete instance or the definition of; else @die itself. */
Dwarf_Die debug_declaration(Dwarf_Die *die);

/** The scope that encloses @die. False at the top of its unit. */
bool debug_parent(struct debug *debug, Dwarf_Die *die, Dwarf_Die *parent);

/** Whether @die is a C++ closure type. If so, *@on_line counts those before it on its line. */
bool debug_is_lambda(struct debug *debug, Dwarf_Die *die, uint32_t *on_line);

/** The mangled name of one of @closure's methods, or NULL. */
const char *debug_lambda_symbol(struct debug *debug, Dwarf_Die *closure);

// The next functions read an attribute, following abstract origins and specifications. They return
// NULL, 0 or false if it is absent.
const char *debug_string(Dwarf_Die *die, unsigned attribute);
const char *debug_linkage_name(Dwarf_Die *die);
uint64_t debug_number(Dwarf_Die *die, unsigned attribute);
bool debug_flag(Dwarf_Die *die, unsigned attribute);
bool debug_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target);
const char *debug_declared_file(struct debug *debug, Dwarf_Die *die);

/** @path, from the folder that @unit was compiled in, without its "." and ".." steps. */
const char *debug_resolve_path(struct debug *debug, Dwarf_Die *unit, const char *path);

/** The source file that was compiled to give @die, and its language. */
const char *debug_unit_path(struct debug *debug, Dwarf_Die *die);
enum language debug_language(Dwarf_Die *die);
