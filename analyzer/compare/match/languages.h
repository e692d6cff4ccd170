// The rules of identity that are particular to one language.
#pragma once

#include "compare/match/candidates.h"

/** Without debug data, match lambdas of one name by their order, if the runs have equally many. */
void join_lambdas_by_order(struct candidates *candidates);

/** Join instances of a C++ template for which gcc's debug data leaves out default arguments. */
void join_by_default_arguments(struct candidates *candidates);

/** Join Fortran procedures by the shorter names that they have where less is known of them. */
void join_fortran(struct candidates *candidates);

/** Without debug data, join Rust functions by what both of its manglings tell. */
void join_rust(struct candidates *candidates);

/** Join each Fortran ENTRY with its procedure. This comes after all other rules. */
void join_entry_points(struct entities *entities);
