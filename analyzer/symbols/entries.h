// Fortran's ENTRY statements. Each entry point gets its procedure as its parent.
//
// gfortran keeps one body, master.N.NAME, which every entry point calls or inlines. flang copies
// the body for each, and declares every copy on the procedure's line.
#pragma once

#include "symbols/resolver.h"

void entries_add(struct resolver *resolver, uint32_t module);
