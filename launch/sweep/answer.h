// What `check` and `metric` print: words and numbers, spaced in any way. Numbers may be C's or
// Fortran's (1.5D+03, 0.15-100).
#pragma once

#include "base/error.h"

#include <stdbool.h>

struct tolerance {
	double relative; // to the larger of the two
	double absolute;
	// Without this, two whole numbers must be equal, as checksums and counts must.
	bool covers_whole_numbers;
};

/**
 * NULL if @answer agrees with @reference, which is @owner's; otherwise the first difference, in
 * words, for the caller to free. NaN agrees with nothing, itself included.
 */
char *answer_difference(const char *answer, const char *reference, const char *owner,
			struct tolerance tolerance);

/** The one number in @text. */
struct error *answer_number(const char *text, double *number);

bool answer_is_blank(const char *text);
