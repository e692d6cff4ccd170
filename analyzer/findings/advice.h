// The rules that name a cause and its remedy. One cause with one remedy is one finding, however
// many loops and variants have it.
#pragma once

#include "findings/search.h"

/** A hot loop is not vectorised, for a cause that has a remedy. */
void find_not_vectorised(struct search *search);

/** A hot function was built without optimisation. */
void find_not_optimised(struct search *search);

/** A hot function's arithmetic was built for an older processor than the job's. */
void find_old_target(struct search *search);

/** A hot loop calls a small function in another file. */
void find_not_inlined(struct search *search);

/** A line of Fortran allocates or copies arrays. */
void find_array_temporary(struct search *search);

/** The text of any of those findings: its cause's evidence, and then its remedy. */
char *word_advice(const struct search *search, const struct topic *topic);
