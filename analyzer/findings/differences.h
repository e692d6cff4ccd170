// The rule that says what differs between two builds whose times differ.
#pragma once

#include "findings/search.h"

/** A few flags or variables, a library, or inlining set the slower variant apart. */
void find_build_difference(struct search *search);
