// Finding the source files in which a tweak changes the answer, as FLiT does (Bentley et al.,
// 2019).
//
// The first so many files get the tweak and the rest do not. Halving finds the file with which the
// answer turns wrong. That file is kept strict, and the search goes on after it.
#pragma once

#include "tune/candidates.h"

/**
 * Look for the files that must be spared @tweak, for the candidate @wrong to be right. *@mended is
 * the candidate with those exceptions, which has run and was right; or NONE.
 */
struct error *bisect(struct field *field, struct workbench *bench, uint32_t wrong, uint32_t tweak,
		     uint32_t *mended);
