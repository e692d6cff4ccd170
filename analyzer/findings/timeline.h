// The rules that rest on the timeline. A pattern counts if most of a variant's runs show it.
#pragma once

#include "findings/search.h"

/** Much of the run passes before its usual work begins. */
void find_start_up(struct search *search);

/** One function's share of the time grows by degrees. */
void find_slowdown(struct search *search);

/** The usual work stops at regular times, for some function. */
void find_stall(struct search *search);
