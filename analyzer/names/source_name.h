// What a compiler's symbol tells of its function. parse_symbol.h works that out.
#pragma once

#include "base/interner.h"
#include "base/kinds.h"

/** Why a symbol is counted in a row that has a different name. */
enum merge_reason {
	MERGE_CLONE = 1,
	MERGE_REGION = 2,
	MERGE_FORTRAN = 4,
	MERGE_LIBC = 8, // one of libc's implementations, or an internal alias
	MERGE_INLINED = 16,
	MERGE_CXX = 32,
	MERGE_PART = 64, // a thunk, or another function that the compiler made for it
	MERGE_JOINED = 128,
	MERGE_FOLDED = 256, // in some run, its code is that of another function too
	MERGE_ENTRY = 512,  // The symbol is an entry point of a Fortran procedure.
};

struct source_name {
	const char *name;      // for a region, the parent's name, or NULL if it is anonymous
	const char *submodule; // or NULL
	const char *serial;    // tells it from others of that name, as in f.lto_priv.1; or NULL
	unsigned reasons;      // a set of merge_reason bits
	bool region;
	uint32_t region_line; // the directive's line, if the symbol includes it
	bool fortran;         // shown by the spelling, or by the language given
	bool contained;       // The procedure is nested in another Fortran procedure, its host.
	bool hostless;        // a contained procedure whose symbol omits its host
	bool scope_is_guess;  // The symbol could also be split into another module and name.
	bool rust;
};
