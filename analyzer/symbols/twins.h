// Twins are functions of the source that share one copy of machine code, because the compiler or
// the linker found their code to be identical and folded them. A sample there may belong to any of
// them, so the profile gets a function for each, all with the address of that code.
//
//	Who folds			What is left of the twin
//	gcc, lld, gold			a symbol at the same address
//	gcc, if the twin is global	a symbol whose code only jumps to the other's
//	gold, if the twin is static	debug data that gives the same address
//	gcc, if it then clones both	debug data that gives no address
//
// An alias is another name for one function, and is no twin: it has no definition of its own in the
// debug data. Without debug data, the names and the bindings have to tell.
#pragma once

#include "symbols/resolver.h"

/** Add the twins of @module's functions that were sampled, or are on a call path. */
void twins_add(struct resolver *resolver, uint32_t module);
