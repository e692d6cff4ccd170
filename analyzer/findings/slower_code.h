// The rules that say in which loops one build loses time to another, and what differs in them.
#pragma once

#include "findings/search.h"

/** A loop is clearly slower in the variant that runs it with other vectors. */
void find_vector_width(struct search *search);

/** A loop is clearly slower in one variant, though its instructions are the same in both. */
void find_same_instructions(struct search *search);

/** Whether the variant is the best but for the baseline, and its code can be set against that
 * one's. */
bool is_best_rival(const struct search *search);

/** All else that the variant loses to the baseline makes one finding, and all that it gains
 * another. */
void find_slower_loops(struct search *search);
