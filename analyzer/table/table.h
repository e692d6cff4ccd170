// The function table: every number that any format shows. Renderers only lay it out.
#pragma once

#include "match/match.h"
#include "table/variant.h"

struct table_row {
	struct match_row id;
	const char *label;  // the name, with its file where another row has that name too
	struct cell *cells; // by variant
	double coverage_sum_pct;
};

struct table {
	const variant_list *variants;
	uint32_t baseline;
	struct match match;
	ARRAY(struct table_row) rows; // sorted; the first `shown` are those to show
	uint32_t shown;
	double *time_sum_s;          // by variant
	double *hidden_coverage_pct; // by variant
	double matched_pct;          // NAN if no variant has time in its binary
	bool has_metric[METRICS];
	ARRAY(const char *)
	counters; // the columns after the metrics: events, then IPC if it is known
	bool has_ipc;
	string_list warnings;
};

/** @variants must outlive the table. Call table_fini() whatever the result. */
struct error *table_init(struct table *table, const variant_list *variants, uint32_t baseline,
			 const struct match_options *options);
/** Only Coverage and Time, which need no thread to be read. */
struct error *table_init_totals(struct table *table, const variant_list *variants);
void table_fini(struct table *table);

struct selection {
	uint32_t top; // 0 for no limit
	double min_coverage_pct;
	const char *filter; // an extended regular expression for names and modules, or NULL
};

/** Move the rows that @selection hides to the end. */
struct error *table_select(struct table *table, const struct selection *selection);

/** Of a metric, or from METRICS on of a counter. NAN for NA. */
double table_value(const struct table_row *row, uint32_t variant, uint32_t column);

static inline uint32_t table_columns(const struct table *table)
{
	return METRICS + table->counters.count;
}

static inline bool table_column_is_ipc(const struct table *table, uint32_t column)
{
	return table->has_ipc && column == table_columns(table) - 1;
}

double table_wall_s(const struct table *table, uint32_t variant);
double table_idle_s(const struct table *table, uint32_t variant);

struct change {
	bool exists; // not for the baseline, nor where there is no time to compare
	double delta_s;
	double pct; // NAN where the baseline has no time
};

struct change table_row_change(const struct table *table, const struct table_row *row,
			       uint32_t variant);
struct change table_wall_change(const struct table *table, uint32_t variant);
