// What goes into a matching and what comes out, for all of its steps. match.h has the outline.
#pragma once

#include "names/source_name.h"
#include "profile/profile.h"

enum match_mode {
	MATCH_SOURCE,
	MATCH_SYMBOL,
};

enum inline_mode {
	INLINE_AUTO,
	INLINE_NONE,
	INLINE_ALL,
};

typedef ARRAY(const char *) name_list;

struct match_options {
	enum match_mode mode;
	enum inline_mode inlining;
	name_list joins; // NAME=REGEX
	bool folds;      // see folds.h
};

struct match_input {
	const struct profile *profile;
	// This names the table that the run was imported from, or is NULL. In such a run, a
	// function's `address` is its row in the table, and its one frame's weight is its
	// coverage.
	const char *table;
};

enum row_kind {
	ROW_FUNCTION,
	ROW_REGION,      // one OpenMP region
	ROW_ALL_REGIONS, // all regions of one function, where they could not be lined up
	ROW_UNOBSERVED,  // CPU time in which nothing could be sampled or counted
};

struct match_row {
	enum row_kind kind;
	const char *name;
	const char *module;
	const char *file; // or NULL
	uint32_t line;
	const char *key; // unique, and the same whatever the order of the runs
	bool is_own;     // The code is in the program, or in a library that is not well known.
};

typedef ARRAY(struct match_row) match_row_list;

static inline bool match_row_is_region(const struct match_row *row)
{
	return row->kind == ROW_REGION || row->kind == ROW_ALL_REGIONS;
}

/** The row that a frame's time goes to, and the function in its inline chain that decided it. */
struct placement {
	uint32_t row;     // NONE for a frame without time
	uint32_t any_row; // also set for a frame without time, such as a caller's
	uint32_t function;
	unsigned reasons; // merge_reason
};

struct match {
	struct interner strings;
	match_row_list rows;
	// The first this many rows have time. The rest are only callers.
	uint32_t timed_rows;
	struct placement **placements; // by run, then by frame
	size_t run_count;
};
