// How many workers each variant has, and which variant its speed-up is measured against.
#pragma once

#include "compare/table.h"

struct scaling {
	double *workers; // by variant; NAN where that is not known
	bool workers_differ;
	uint32_t *references; // by variant, if the workers differ
};

void scaling_init(struct scaling *scaling, const struct table *table);
void scaling_fini(struct scaling *scaling);

/** The elapsed time of @row, which is at least its slowest thread's. NULL is the whole run. */
double scaling_elapsed_s(const struct table *table, const struct table_row *row, uint32_t variant);
