// The unsampled functions that matching needs to know about, and the parents of OpenMP regions.
//
// Whether a name is ambiguous, or which of a function's regions is the second, cannot be told from
// the sampled functions alone. So the profile also gets every symbol that shares a sampled one's
// stem (its clones, regions and namesakes) and, without debug data, the lambdas named like it.
#pragma once

#include "symbols/resolver.h"

void relatives_add(struct resolver *resolver);

/**
 * The demangled @name with "{lambda}" for each lambda, and their numbers appended to @numbers,
 * which may be NULL. NULL if it mentions none. The caller frees the result.
 */
char *lambdas_erase(const char *name, index_list *numbers);
