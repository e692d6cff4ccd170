// One function in one variant, and the running statistics that make it from threads.
#pragma once

#include "base/memory.h"
#include "compare/stats/change.h"
#include "compare/work.h"

/** The order is that of the columns. */
enum column {
	COLUMN_COVERAGE,
	COLUMN_TIME,
	COLUMN_MAX_TIME,
	COLUMN_THREADS,
	COLUMN_GFLOPS,
	COLUMN_DEV_COVERAGE,
	COLUMN_DEV_TIME,
	COLUMN_CPU, // in JSON and CSV only
	FIXED_COLUMNS,
};

struct column_names {
	const char *key;
	const char *title;
	const char *short_title;
	const char *other_title; // what some reports call it, or NULL
};

extern const struct column_names column_names[FIXED_COLUMNS];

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
	double *counter_values;       // by the table's counter columns, if it has any; the same
	symbol_list symbols;
	struct work work;
	struct change change; // in Time
	double delta_s;       // the same in seconds, also where the function is absent
};

/** Zeroed, it has seen no thread. */
struct spread {
	double cpu_s;
	double max_s;
	double threads;
	// Of the differences from the first value, which lose no precision over nearly equal
	// threads.
	struct moments {
		double first;
		double sum;
		double squares;
	} time, coverage;
};

static inline void moments_add(struct moments *moments, double value, bool is_first)
{
	if (is_first)
		moments->first = value;
	double difference = value - moments->first;
	moments->sum += difference;
	moments->squares += difference * difference;
}

/** A thread spent @time_s, which is @coverage_pct of its time, here. It counts as a thread only if
 * @sampled. */
static inline void spread_add(struct spread *spread, double time_s, double coverage_pct,
			      bool sampled)
{
	spread->cpu_s += time_s;
	spread->max_s = time_s > spread->max_s ? time_s : spread->max_s;
	if (!sampled)
		return;
	moments_add(&spread->time, time_s, spread->threads == 0);
	moments_add(&spread->coverage, coverage_pct, spread->threads == 0);
	spread->threads++;
}

/** Fill @cell, given the variant's total CPU time and width. */
void cell_from_spread(struct cell *cell, const struct spread *spread, double total_s, double width);

/** Add a line of an imported table. What cannot be derived for a sum of lines becomes NA. */
void cell_add_imported(struct cell *cell, const double values[FIXED_COLUMNS]);
