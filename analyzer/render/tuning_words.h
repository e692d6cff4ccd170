// The result of a search in words, as the terminal, Markdown and the page all give it.
#pragma once

#include "compare/tuning.h"

/** Something to type, such as the flags. */
struct tuning_setting {
	const char *label;
	char *text;
};

struct tuning_words {
	char *answer;
	ARRAY(struct tuning_setting) settings; // There are none unless something was faster.
	string_list in_vain;                   // sentences on the tweaks that were not kept
	string_list notes;
};

/** @tuning is that of @table, and is stored. */
void tuning_words_init(struct tuning_words *words, const struct table *table,
		       const struct tuning *tuning);
void tuning_words_fini(struct tuning_words *words);

/** By enum tuning_outcome: what became of a candidate, for people. */
extern const char *const tuning_outcome_words[];
