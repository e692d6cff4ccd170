#include "compare/cell.h"

#include <math.h>

void cell_from_spread(struct cell *cell, const struct spread *spread, double total_s, double width)
{
	cell->present = spread->cpu_s > 0;
	const struct column_input input = {.spread = spread, .total_s = total_s, .width = width};
	for (int column = 0; column < FIXED_COLUMNS; column++)
		cell->values[column] =
			column_table[column].value ? column_table[column].value(&input) : NAN;
}

/** Operations, in units of 10^9. A line that rounds to no time has none to speak of. */
static double operations(const double values[FIXED_COLUMNS])
{
	return values[COLUMN_TIME] == 0 ? 0 : values[COLUMN_GFLOPS] * values[COLUMN_TIME];
}

void cell_add_imported(struct cell *cell, const double values[FIXED_COLUMNS])
{
	if (!cell->present) {
		cell->present = true;
		memcpy(cell->values, values, sizeof cell->values);
		return;
	}
	double coverage_pct = cell->values[COLUMN_COVERAGE] + values[COLUMN_COVERAGE];
	double time_s = cell->values[COLUMN_TIME] + values[COLUMN_TIME];
	double gflops = time_s > 0 ? (operations(cell->values) + operations(values)) / time_s : NAN;
	for (int column = 0; column < FIXED_COLUMNS; column++)
		cell->values[column] = NAN;
	cell->values[COLUMN_COVERAGE] = coverage_pct;
	cell->values[COLUMN_TIME] = time_s;
	cell->values[COLUMN_GFLOPS] = gflops;
}
