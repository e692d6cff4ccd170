// A binary's functions by address, each within its true bounds. An address past a symbol's end
// belongs to no symbol: in a stripped library, the nearest export is some other function.
#pragma once

#include "profile/profile.h"
#include "symbols/binary.h"

struct symbol {
	struct range range;
	const char *name;    // without a version
	const char *aliases; // or NULL
	const char *unit;    // the source file of a local symbol, if known; else NULL
	bool local;
	bool is_weak;
	bool is_plain;      // The symbol is typed as a function, and has a size and no version.
	uint8_t preference; // among aliases, the lowest gives the name
};

typedef ARRAY(uint64_t) address_list;

struct symtab {
	ARRAY(struct symbol) symbols; // sorted, one for each start address
	ARRAY(struct symbol) aliases; // sorted: the other symbols at those addresses
	range_list unwind_ranges;
	ARRAY(const char *) units; // the source files that the table names
	bool all_fortran;          // All of `units` are Fortran, apart from start-up code.
	struct interner names;
};

void symtab_fini(struct symtab *symtab);

const struct symbol *symtab_find(const struct symtab *symtab, uint64_t address);

/** The other symbols at the address of @symbol, and their @count. */
const struct symbol *symtab_aliases(const struct symtab *symtab, const struct symbol *symbol,
				    uint32_t *count);

/** The names at the address of @symbol but for @name, between spaces; or NULL. The caller frees it.
 */
char *symtab_other_names(const struct symtab *symtab, const struct symbol *symbol,
			 const char *name);
