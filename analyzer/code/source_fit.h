// Whether a text can be the source file that a binary was compiled from. Times and names cannot
// show that, and gcc records no checksum. But the debug data points into the file, at the start of
// each expression in C and C++ and at each statement in Fortran. Once lines have moved, some of
// those places fall on spaces, on comments or past the end.
#pragma once

#include "code/source_text.h"
#include "symbols/debug.h"

struct source_fit {
	uint32_t places; // the positions in the file that the debug data points to
	uint32_t misses; // the places at which the text has no code
};

/** Test @source as the file at the interned @path, in the units of @debug that have been read. */
struct source_fit source_fit_test(const struct source *source, const char *path,
				  struct debug *debug);
