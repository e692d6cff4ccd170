// The things being compared: recorded runs, and the columns of imported tables.
#pragma once

#include "profile/reader.h"
#include "table/cell.h"

struct imported_values {
	double values[METRICS];
};

struct variant {
	char *name;
	struct profile profile;
	char *path; // of profile.db, or of the table
	bool imported;
	// Of an imported variant, whose profile has a function and a frame for each of these.
	ARRAY(struct imported_values) lines;
};

typedef ARRAY(struct variant) variant_list;

void variant_list_fini(variant_list *variants);

/**
 * Add what @argument, [NAME=]PATH, names. A run is finished first if it needs that. The variants
 * of a table keep their own names; with a NAME, several become NAME/OWN.
 */
struct error *variants_add(variant_list *variants, const char *argument);
