// A metric is a number, and the words that `metric` printed around it may be its unit. 950 ms and
// 1.2 s cannot be compared as 950 and 1.2, so the words must be the same throughout a problem.
#pragma once

#include "compare/variants/variant.h"

/** Refuse @variants if two runs of one problem have their metrics in different words. */
struct error *metric_words_check(const variant_list *variants);
