// Functions whose identical code was folded into one copy (see symbols/twins.h). No sample shows
// which of them ran, so they share a row that names them all, in the runs that kept them apart too.
#pragma once

#include "compare/match/entities.h"

/** Two entities, or two rows. */
struct twin_pair {
	uint32_t first;
	uint32_t second;
};

typedef ARRAY(struct twin_pair) twin_pair_list;

/** Pair each entity that has frames with each of its twins. */
void twins_list(const struct entities *entities, twin_pair_list *pairs);

/** Make one row of each set of rows that @pairs links, and move the placements there. */
void twins_merge_rows(struct match *match, const struct match_input *inputs,
		      const twin_pair_list *pairs);
