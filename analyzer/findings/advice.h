// The rules that name a cause and its remedy. One cause with one remedy is one finding, however
// many loops and variants have it. Each rule offers only the causes that belong to the search's
// kind.
#pragma once

#include "findings/search.h"

void advise_on_loops(struct search *search);
void advise_on_functions(struct search *search);
void advise_on_calls(struct search *search);

/** What to try for the reason that @variant's @loop is not vectorised. It may have no text. */
struct remedy advice_for_loop(const struct measures *measures, const struct hotspot *loop,
			      uint32_t variant);

/** The text of any of those findings: its cause's evidence, and then its remedy. */
char *word_advice(const struct search *search, const struct topic *topic);
