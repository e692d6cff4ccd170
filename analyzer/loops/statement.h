// Finding a loop's statement in its source, from the line of the branch that closes it.
//
// Compilers often give that branch another line: an OpenMP directive's, that of `end do`, or any of
// the body's.
#pragma once

#include "loops/sources.h"

struct statement {
	uint32_t line;
	// If that line shows no loop, the loop around it; else 0. The branch is that loop's, unless
	// a macro or an array expression on the line has made one of its own.
	uint32_t around;
	// The OpenMP loop directly around either, or 0. gcc may give its branch their line too.
	uint32_t shared;
};

struct statement statement_find(const struct source *source, uint32_t line);
