#pragma once

#include "compare/table.h"

/** Gather the variants' own warnings, and add those about comparing them. */
void notes_add(struct table *table, const struct match_options *options);

enum relevance {
	RELEVANT_TO_NOTHING, // that is shown
	RELEVANT_TO_DETAILS,
	RELEVANT_TO_RANKING,
};

enum relevance notes_relevance(const struct table *table, const struct warning *warning);
