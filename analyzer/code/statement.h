// Finding a loop's statement in its source, from the line of the branch that closes it.
//
// Compilers often give that branch another line: an OpenMP directive's, that of `end do`, or any of
// the body's.
#pragma once

#include "code/sources.h"

struct statement {
	uint32_t line;
	// If `line` shows no loop, this is the line of the loop around it; else 0. The branch
	// belongs to that loop, unless a macro or an array expression on `line` made its own.
	uint32_t around;
	// The line of the OpenMP loop directly around the loop found, or 0. gcc may attribute the
	// OpenMP loop's branch to the inner loop's line too.
	uint32_t shared;
};

struct statement statement_find(const struct source *source, uint32_t line);

/** Whether an OpenMP directive without `simd` collapses the loop on @line with another. The
 * preprocessor, or a build without OpenMP, may have dropped that directive. */
bool statement_is_collapsed(const struct source *source, uint32_t line);

/** Whether @text has powers, and each has a small whole or half number as its exponent. */
bool statement_has_simple_power(const char *text);
