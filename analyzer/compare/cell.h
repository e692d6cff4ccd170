// One function in one variant.
#pragma once

#include "base/memory.h"
#include "compare/columns.h"
#include "compare/stats/change.h"
#include "compare/work.h"

/** A symbol whose time is in a cell. */
struct cell_symbol {
	const char *name;
	unsigned reasons; // merge_reason
	double coverage_pct;
};

typedef ARRAY(struct cell_symbol) symbol_list;

struct cell {
	bool present;
	double values[FIXED_COLUMNS]; // NAN for NA
	double *counter_values;       // by the table's counter columns, if it has any; NAN for NA
	symbol_list symbols;
	struct work work;
	struct change change; // in Time
	double delta_s;       // the change in seconds, also where the function is absent
};

/** Fill @cell, given the variant's total CPU time and width. */
void cell_from_spread(struct cell *cell, const struct spread *spread, double total_s, double width);

/** Add a line of an imported table. What cannot be derived for a sum of lines becomes NA. */
void cell_add_imported(struct cell *cell, const double values[FIXED_COLUMNS]);
