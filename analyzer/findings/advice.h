// The rules that name a cause and its remedy. One cause with one remedy is one finding, however
// many loops and variants have it. Each rule offers only the causes that belong to the search's
// kind.
#pragma once

#include "findings/search.h"

void advise_on_loops(struct search *search);
void advise_on_functions(struct search *search);
void advise_on_calls(struct search *search);

/** The text of any of those findings: its cause's evidence, and then its remedy. */
char *word_advice(const struct search *search, const struct topic *topic);
