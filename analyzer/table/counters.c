#include "table/counters.h"

#include "base/text.h"

#include <math.h>

static uint32_t column_named(const struct table *table, const char *name)
{
	for (uint32_t column = 0; column < table->counters.count; column++)
		if (strcmp(table->counters.items[column], name) == 0)
			return column;
	return NONE;
}

/** The first column that has one of @names, whatever its modifiers. */
static uint32_t column_among(const struct table *table, const char *names)
{
	for (uint32_t column = 0; column < table->counters.count; column++)
		if (is_one_of(table->counters.items[column],
			      strcspn(table->counters.items[column], ":"), names))
			return column;
	return NONE;
}

/** These rows are the time in which nothing could be counted either. */
static bool is_unobserved(const struct table_row *row)
{
	return is_one_of(row->id.name, strlen(row->id.name),
			 NAME_UNSAMPLED " " NAME_UNKNOWN_KERNEL);
}

static void fill_event(struct table *table, uint32_t variant, uint32_t event)
{
	const struct profile *profile = &table->variants->items[variant].profile;
	AUTO_FREE double *sums = xcalloc(table->rows.count, sizeof *sums);
	ARRAY_EACH(count, &profile->counts)
		if (count->event == event)
			sums[table->match.placements[variant][count->frame].row] +=
				(double)count->count;

	uint32_t column = column_named(table, profile->events.items[event].name);
	for (uint32_t row = 0; row < table->rows.count; row++) {
		struct cell *cell = &table->rows.items[row].cells[variant];
		cell->present |= sums[row] > 0;
		if (sums[row] == 0 && is_unobserved(&table->rows.items[row]))
			continue;
		if (column != NONE)
			cell->counts[column] = sums[row];
		else if (cell->values[METRIC_TIME] > 0 && !is_unobserved(&table->rows.items[row]))
			cell->values[METRIC_GFLOPS] = sums[row] / cell->values[METRIC_TIME] / 1e9;
	}
}

void counters_fill(struct table *table)
{
	ARRAY_EACH(variant, table->variants)
		ARRAY_EACH(event, &variant->profile.events)
			if (strcmp(event->name, EVENT_FLOPS) != 0 &&
			    column_named(table, event->name) == NONE)
				ARRAY_PUSH(&table->counters, event->name);
	uint32_t cycles = column_among(
		table, "cycles cpu-cycles CPU_CYCLES UNHALTED_CORE_CYCLES CYCLES_NOT_IN_HALT");
	uint32_t instructions = column_among(table, "instructions INST_RETIRED INSTRUCTION_RETIRED "
						    "INSTRUCTIONS_RETIRED RETIRED_INSTRUCTIONS");
	if ((table->has_ipc = cycles != NONE && instructions != NONE))
		ARRAY_PUSH(&table->counters, "IPC");

	for (uint32_t variant = 0; variant < table->variants->count; variant++) {
		for (uint32_t row = 0; table->counters.count && row < table->rows.count; row++) {
			double *counts = table->rows.items[row].cells[variant].counts =
				xcalloc(table->counters.count, sizeof *counts);
			for (uint32_t column = 0; column < table->counters.count; column++)
				counts[column] = NAN;
		}
		const struct profile *profile = &table->variants->items[variant].profile;
		for (uint32_t event = 0; event < profile->events.count; event++)
			if (profile->events.items[event].counted)
				fill_event(table, variant, event);
		for (uint32_t row = 0; table->has_ipc && row < table->rows.count; row++) {
			double *counts = table->rows.items[row].cells[variant].counts;
			if (counts[cycles] > 0)
				counts[table->counters.count - 1] =
					counts[instructions] / counts[cycles];
		}
	}
}
