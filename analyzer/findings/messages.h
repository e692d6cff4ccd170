// The rules that rest on the counts of `--messages`.
#pragma once

#include "findings/search.h"

/** One line makes so many sends or reductions of a few bytes that their latency adds up. */
void find_tiny_messages(struct search *search);

/** All the other ranks send to one, and wait for it or keep it busy. */
void find_hub_rank(struct search *search);

/** A variant sends more than the baseline, or less, or the same in other portions. */
void find_traffic_difference(struct search *search);

/** Whether the search's variant is worth tuning, and has both call paths and counts. */
bool has_messages_to_tune(const struct search *search);
