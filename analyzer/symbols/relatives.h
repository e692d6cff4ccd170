// The unsampled functions that matching needs to know about, and the parents of OpenMP regions.
//
// The sampled functions alone do not show whether a name is ambiguous, or which of a function's
// regions is the second. So the profile also gets their relatives: every symbol with the same stem
// (clones, regions and functions of the same name) and, without debug data, lambdas named alike.
// twins.h and entries.h add the rest.
#pragma once

#include "symbols/resolver.h"

void relatives_add(struct resolver *resolver);
