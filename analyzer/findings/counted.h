// The rules that rest on counted work.
#pragma once

#include "findings/search.h"

/** Whether the variant is worth tuning, and is the best of those that have roofs. */
bool is_best_with_roofs(const struct search *search);

/** The loops that move as much as the machine's memory can make one finding. */
void find_memory_roof(struct search *search);

/** One variant runs more instructions than the other for the same operations. */
void find_more_instructions(struct search *search);
