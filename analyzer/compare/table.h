// The comparison itself: a row for each function, with each variant's numbers and changes.
// table_build.h makes one.
#pragma once

#include "compare/match/match.h"
#include "compare/stats/pairing.h"
#include "compare/variants/variant.h"

struct table_row {
	struct match_row id;
	const char *label;      // the name, with its file where another row has that name too
	struct cell *cells;     // by variant: the means of its runs
	struct cell *run_cells; // by run, without symbols
	uint32_t number;        // among the match's rows
	double coverage_sum_pct;
};

enum gflops_source {
	GFLOPS_NONE,
	GFLOPS_COUNTERS,
	GFLOPS_COUNTED,
};

/** The name of each source, or NULL for GFLOPS_NONE. */
extern const char *const gflops_source_names[];

/** A variant as a whole. */
struct outcome {
	uint32_t baseline; // the table's, or its counterpart among the variants of another problem
	uint32_t twin;     // the variant that stands for this one's build and run, or NONE
	double time_scale; // what its mean times were multiplied by; see stats/levels.h
	double wall_s;     // NAN for an imported one
	double time_sum_s; // NAN for an imported one without times
	double metric;     // the mean of the runs that have one, or NAN
	struct change wall_change;
	struct change metric_change;
	struct change lead; // from this variant to the first place of its problem
	enum obstacle obstacle;
	enum gflops_source gflops_source;
	uint32_t rounds;        // that it shares with the baseline; 0 if their runs are not paired
	uint32_t rounds_needed; // to decide the change that the ranking goes by
	double idle_delta_s;    // the part of its change in wall time that is in no function
	uint32_t place;         // from 1 within its problem; 0 if it cannot be ranked
	bool has_contender;     // It is first, but its lead over some rival is undecided.
	bool is_erratic;        // Slow runs fall on it again and again.
	ARRAY(struct reason {
		const char *label; // of a row, or NULL for idle time
		double delta_s;
	})
	reasons; // the few that explain most of its change in wall time
};

struct table {
	const variant_list *variants;
	uint32_t baseline;
	struct match match;           // of the runs
	ARRAY(struct table_row) rows; // by coverage, the largest first
	struct outcome *outcomes;     // by variant
	const char **path_labels;     // by match row: as table_row.label, but among callers too
	uint32_t *ranking;            // the variants of each problem together, best first
	struct pairing *pairings;     // of each variant with its baseline
	uint32_t comparisons;         // with baselines, among which the error rate is divided
	bool ranked_by_metric;
	bool has_problems; // The variants solve several problems.

	// These are by run. A value is NAN where there is none.
	double *walls_s;
	double *metrics;
	bool *wall_is_disturbed;
	bool *metric_is_disturbed;
	bool *is_preempted; // more than its variant's other runs
	bool *is_slow;      // It is far worse than usual, and the machine does not explain that.
	double metric_resolution;

	bool has_repeats;       // The baseline and some other variant have several runs.
	double matched_pct;     // NAN if no variant has time in its binary
	double matched_own_pct; // as matched_pct, but with the user's own libraries
	bool has_column[FIXED_COLUMNS];
	name_list counters; // the columns after the fixed ones: events, then IPC if it is known
	bool has_ipc;
	warning_list warnings;
};

void table_fini(struct table *table);

/** The value of a fixed column, or from FIXED_COLUMNS on of a counter. NAN for NA. */
double table_value(const struct table_row *row, uint32_t variant, uint32_t column);

/** Append the text of each warning to @texts. */
void table_list_warnings(const struct table *table, string_list *texts);

/** Whether every variant has @row. */
bool table_row_is_shared(const struct table *table, const struct table_row *row);

/** Whether `count` has added to some variant. */
bool table_has_counts(const struct table *table);

/** The largest coverage that @row has in any variant. */
double table_largest_coverage(const struct table *table, const struct table_row *row);

static inline uint32_t table_columns(const struct table *table)
{
	return FIXED_COLUMNS + table->counters.count;
}

static inline bool table_column_is_ipc(const struct table *table, uint32_t column)
{
	return table->has_ipc && column == table_columns(table) - 1;
}

/** The change that the ranking goes by. */
static inline const struct change *table_ranked_change(const struct table *table, uint32_t variant)
{
	const struct outcome *outcome = &table->outcomes[variant];
	return table->ranked_by_metric ? &outcome->metric_change : &outcome->wall_change;
}

static inline bool table_run_is_disturbed(const struct table *table, uint32_t run)
{
	return table->wall_is_disturbed[run] || table->metric_is_disturbed[run] ||
	       table->is_preempted[run];
}

/**
 * Whether @row's difference from @variant's baseline is fit to draw conclusions from. Where there
 * are repeats, that takes a verdict, so such conclusions are false no more often than verdicts.
 */
static inline bool table_row_difference_holds(const struct table *table,
					      const struct table_row *row, uint32_t variant)
{
	const struct outcome *outcome = &table->outcomes[variant];
	const struct cell *cell = &row->cells[variant];
	return !outcome->obstacle &&
	       (outcome->wall_change.verdict == VERDICT_UNTESTED ||
		change_is_clear(cell->present ? &cell->change : &outcome->wall_change));
}

/** Whether @variant's difference from its baseline is fit to draw conclusions from. */
static inline bool table_difference_holds(const struct table *table, uint32_t variant)
{
	const struct outcome *outcome = &table->outcomes[variant];
	return outcome->wall_change.exists && !outcome->obstacle &&
	       outcome->wall_change.verdict != VERDICT_INCONCLUSIVE;
}

static inline double table_idle_s(const struct table *table, uint32_t variant)
{
	return table->outcomes[variant].wall_s - table->outcomes[variant].time_sum_s;
}

/** The most Time that one sample of @variant stands for, or 0 if it has no samples. */
double table_sample_time_s(const struct table *table, uint32_t variant);

/** The summary of the run that stands for @variant. */
static inline const struct profile_summary *table_summary(const struct table *table,
							  uint32_t variant)
{
	return &variant_run(table->variants, variant)->profile.summary;
}
