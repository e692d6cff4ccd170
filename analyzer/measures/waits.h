// Blocked time by the application's function that made the blocking call, in all variants.
//
// Blocked seconds are divided by the width, as Time is. With the row for time that has no name,
// they add up to the variant's blocked time.
#pragma once

#include "base/map.h"
#include "compare/table.h"

typedef ARRAY(struct named_part {
	const char *name;
	double seconds;
}) part_list;

struct wait_cell {
	double blocked_s;
	part_list calls;  // the largest first
	const char *path; // the one with most time, or NULL
	double path_s;
};

struct wait_row {
	const char *name;
	const char *label;
	const char *module;               // NULL if the row is no function
	const struct table_row *function; // NULL too if the function has no CPU time
	bool is_named;
	bool is_runtime;         // its threads sleep in MPI or OpenMP only, as they wait for others
	struct wait_cell *cells; // by variant
};

/** A zeroed struct waits is empty. */
struct waits {
	uint32_t variants;
	ARRAY(struct wait_row) rows;
	struct map by_key;
	struct interner strings;
	bool *is_recorded; // by variant: all its runs have waits
	bool *is_scaled;   // by variant: it has more workers than CPUs, whose waits overlap work
};

struct error *waits_load(struct waits *waits, const struct table *table);
void waits_fini(struct waits *waits);

/** The part of @variant's idle time in which its threads did not wait for a CPU. NAN if unknown. */
double waits_blocked_s(const struct table *table, uint32_t variant);
