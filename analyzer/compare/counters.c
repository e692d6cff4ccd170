#include "compare/counters.h"

#include "base/text.h"

#include <math.h>

static uint32_t column_named(const struct table *table, const char *name)
{
	for (uint32_t column = 0; column < table->counters.count; column++)
		if (strcmp(table->counters.items[column], name) == 0)
			return column;
	return NONE;
}

/** The first column that is one of @names with @modifier. */
static uint32_t column_among(const struct table *table, const char *names, const char *modifier)
{
	for (uint32_t column = 0; column < table->counters.count; column++) {
		const char *name = table->counters.items[column];
		if (ends_with(name, modifier) &&
		    is_one_of(name, strlen(name) - strlen(modifier), names))
			return column;
	}
	return NONE;
}

/** Whether IPC is known, which needs cycles and instructions counted in the same code. */
static bool find_ipc(const struct table *table, uint32_t *cycles, uint32_t *instructions)
{
	static const char *const modifiers[] = {"", ":u", ":k"};
	for (size_t i = 0; i < COUNT_OF(modifiers); i++) {
		*cycles = column_among(
			table,
			"cycles cpu-cycles CPU_CYCLES UNHALTED_CORE_CYCLES CYCLES_NOT_IN_HALT",
			modifiers[i]);
		*instructions = column_among(
			table,
			"instructions INST_RETIRED INST_RETIRED:ANY INST_RETIRED:ANY_P "
			"INSTRUCTION_RETIRED INSTRUCTIONS_RETIRED RETIRED_INSTRUCTIONS",
			modifiers[i]);
		if (*cycles != NONE && *instructions != NONE)
			return true;
	}
	return false;
}

static void fill_event(struct table *table, uint32_t run, uint32_t event)
{
	const struct profile *profile = &table->variants->runs.items[run].profile;
	AUTO_FREE double *sums = xcalloc(table->rows.count, sizeof *sums);
	ARRAY_EACH(count, &profile->event_totals)
		if (count->event == event)
			sums[table->match.placements[run][count->frame].row] +=
				(double)count->count;

	uint32_t column = column_named(table, profile->events.items[event].name);
	for (uint32_t row = 0; row < table->rows.count; row++) {
		struct cell *cell = &table->rows.items[row].run_cells[run];
		cell->present |= sums[row] > 0;
		bool unobserved = table->rows.items[row].id.kind == ROW_UNOBSERVED;
		if (sums[row] == 0 && unobserved)
			continue;
		if (column != NONE)
			cell->counter_values[column] = sums[row];
		else if (cell->values[COLUMN_TIME] > 0 && !unobserved)
			cell->values[COLUMN_GFLOPS] = sums[row] / cell->values[COLUMN_TIME] / 1e9;
	}
}

void counters_fill(struct table *table)
{
	ARRAY_EACH(run, &table->variants->runs)
		ARRAY_EACH(event, &run->profile.events)
			if (strcmp(event->name, EVENT_FLOPS) != 0 &&
			    column_named(table, event->name) == NONE)
				ARRAY_PUSH(&table->counters, event->name);
	table->has_ipc = find_ipc(table, &(uint32_t){0}, &(uint32_t){0});
	if (table->has_ipc)
		ARRAY_PUSH(&table->counters, "IPC");

	for (uint32_t run = 0; run < table->variants->runs.count; run++) {
		for (uint32_t row = 0; table->counters.count && row < table->rows.count; row++) {
			double *counter_values =
				xcalloc(table->counters.count, sizeof *counter_values);
			for (uint32_t column = 0; column < table->counters.count; column++)
				counter_values[column] = NAN;
			table->rows.items[row].run_cells[run].counter_values = counter_values;
		}
		const struct profile *profile = &table->variants->runs.items[run].profile;
		for (uint32_t event = 0; event < profile->events.count; event++)
			if (profile->events.items[event].counted)
				fill_event(table, run, event);
	}
}

void counters_derive(struct table *table)
{
	uint32_t cycles, instructions;
	if (!find_ipc(table, &cycles, &instructions))
		return;
	for (uint32_t variant = 0; variant < table->variants->count; variant++) {
		ARRAY_EACH(row, &table->rows) {
			double *counter_values = row->cells[variant].counter_values;
			counter_values[table->counters.count - 1] =
				counter_values[cycles] > 0
					? counter_values[instructions] / counter_values[cycles]
					: NAN;
		}
	}
}
