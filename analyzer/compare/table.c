#include "compare/table.h"

#include <math.h>

const char *const gflops_source_names[] = {NULL, "counters", "counted"};

double table_value(const struct table_row *row, uint32_t variant, uint32_t column)
{
	const struct cell *cell = &row->cells[variant];
	return !cell->present           ? NAN
	       : column < FIXED_COLUMNS ? cell->values[column]
					: cell->counter_values[column - FIXED_COLUMNS];
}

double table_largest_coverage(const struct table *table, const struct table_row *row)
{
	double largest = 0;
	for (uint32_t variant = 0; variant < table->variants->count; variant++)
		largest = fmax(largest, table_value(row, variant, COLUMN_COVERAGE));
	return largest;
}

double table_sample_time_s(const struct table *table, uint32_t variant)
{
	const struct profile_summary *summary = table_summary(table, variant);
	if (summary->flat_period.longest_ns)
		return (double)summary->flat_period.longest_ns / 1e9 / (double)summary->width;
	return summary->samples ? table->outcomes[variant].time_sum_s / (double)summary->samples
				: 0;
}

bool table_has_counts(const struct table *table)
{
	ARRAY_EACH(run, &table->variants->runs)
		if (run->profile.counting.command)
			return true;
	return false;
}

bool table_row_is_shared(const struct table *table, const struct table_row *row)
{
	for (uint32_t variant = 0; variant < table->variants->count; variant++)
		if (!row->cells[variant].present)
			return false;
	return true;
}

void table_fini(struct table *table)
{
	for (uint32_t variant = 0; table->pairings && variant < table->variants->count; variant++)
		pairing_fini(&table->pairings[variant]);
	free(table->pairings);
	ARRAY_EACH(row, &table->rows) {
		for (uint32_t variant = 0; variant < table->variants->count; variant++) {
			free(row->cells[variant].symbols.items);
			free(row->cells[variant].counter_values);
		}
		for (uint32_t run = 0; run < table->variants->runs.count; run++)
			free(row->run_cells[run].counter_values);
		free(row->cells);
		free(row->run_cells);
	}
	free(table->rows.items);
	for (uint32_t variant = 0; variant < table->variants->count; variant++)
		free(table->outcomes[variant].reasons.items);
	free(table->outcomes);
	free(table->counters.items);
	free(table->ranking);
	free(table->walls_s);
	free(table->metrics);
	free(table->wall_is_disturbed);
	free(table->metric_is_disturbed);
	free(table->is_preempted);
	free(table->is_slow);
	free(table->path_labels);
	warning_list_fini(&table->warnings);
	match_fini(&table->match);
}

void table_list_warnings(const struct table *table, string_list *texts)
{
	ARRAY_EACH(warning, &table->warnings)
		ARRAY_PUSH(texts, warning_text(warning));
}
