// The fixed columns of the function table, and the running statistics over threads that they are
// worked out from. Each column is one entry in columns.c.
#pragma once

#include <stdbool.h>

/** A zeroed struct spread has seen no thread. */
struct spread {
	double cpu_s;
	double max_s;
	double threads;
	// The moments are of the differences from the first value, which lose no precision over
	// nearly equal threads.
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

/** The columns are shown in this order. */
enum column {
	COLUMN_COVERAGE,
	COLUMN_TIME,
	COLUMN_MAX_TIME,
	COLUMN_THREADS,
	COLUMN_GFLOPS,
	COLUMN_DEV_COVERAGE,
	COLUMN_DEV_TIME,
	COLUMN_CPU,
	FIXED_COLUMNS,
};

/** What a column's value for one function in one run is worked out from. */
struct column_input {
	const struct spread *spread;
	double total_s; // the run's CPU time
	double width;
};

struct column_entry {
	const char *key;         // in JSON and CSV
	const char *title;       // NULL if the column is for programs only
	const char *short_title; // for a terminal
	const char *maqao_title; // what some of MAQAO's reports call it; or NULL
	const char *maqao_key;   // what MAQAO's CSV files call it; or NULL
	bool is_count;           // The column is shown without decimals.
	bool is_over_threads;    // The column is NA in a stretch, which has no threads.
	double (*value)(const struct column_input *input); // NULL if samples do not give it
};

extern const struct column_entry column_table[FIXED_COLUMNS];
