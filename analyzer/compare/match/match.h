// Deciding which code, in which runs, belongs on one row. A wrong merge is worse than a split.
//
// By symbol, a row is a module and a symbol. By source it is a source function:
//
//	entities.c	gives every function of every run its source name and its home, the
//			file that tells static namesakes apart
//	modules.c	finds the libraries that are one, whatever they are called
//	identity.c	joins the entities that the evidence shows to be one function
//	lines.c		lines up OpenMP regions and lambdas across edits
//	match.c		makes the rows, and decides where inlined time goes
//	twins.c		merges the rows of functions that some build folded into one
//	joins.c		joins the rows that the user says are one, and those that folds.c lists
//
// No step depends on the order of the runs.
#pragma once

#include "compare/match/match_types.h"

void match_init(struct match *match, const struct match_input *inputs, size_t count,
		const struct match_options *options);
void match_fini(struct match *match);

#define MAX_FRAME_ROWS 64

/**
 * Fill @rows with the rows that @frame's code lies in, innermost first, and return their number.
 * Inlined code may lie in several.
 */
uint32_t match_frame_rows(const struct placement *placements, const struct profile *profile,
			  uint32_t frame, uint32_t rows[MAX_FRAME_ROWS]);
