#include "compare/table_work.h"

#include <math.h>

// A row has rates if its counted functions hold the first share of its time, and counts with the
// second.
#define WHOLE_SHARE 0.99
#define LEAST_SHARE 0.5

/** The row for the work of @frame. Where its own row has no time, that of its caller has the work.
 */
static uint32_t row_of_frame(const struct table *table, uint32_t run, uint32_t frame)
{
	const struct profile *profile = &table->variants->runs.items[run].profile;
	for (; frame != NONE; frame = profile->frames.items[frame].outer)
		if (table->match.placements[run][frame].any_row < table->match.timed_rows)
			return table->match.placements[run][frame].any_row;
	return NONE;
}

/** Mark the rows some of whose time lies in code that was not counted. */
static void mark_gaps(struct table *table, uint32_t variant, uint32_t run, const bool *is_counted)
{
	const struct profile *profile = &table->variants->runs.items[run].profile;
	AUTO_FREE double *all_ns = xcalloc(table->rows.count, sizeof *all_ns);
	AUTO_FREE double *counted_ns = xcalloc(table->rows.count, sizeof *counted_ns);
	for (uint32_t frame = 0; frame < profile->frames.count; frame++) {
		uint32_t row = table->match.placements[run][frame].row;
		if (row == NONE)
			continue;
		all_ns[row] += (double)profile->frames.items[frame].self_ns;
		counted_ns[row] +=
			is_counted[frame] ? (double)profile->frames.items[frame].self_ns : 0;
	}
	for (uint32_t row = 0; row < table->rows.count; row++) {
		struct work *work = &table->rows.items[row].cells[variant].work;
		if (!work->is_counted || counted_ns[row] >= all_ns[row])
			continue;
		work->may_lack_flops = true;
		if (counted_ns[row] < WHOLE_SHARE * all_ns[row])
			work->lacks_flops = work->lacks_bytes = true;
		work->is_counted = counted_ns[row] >= LEAST_SHARE * all_ns[row];
		work->reason = work->reason ? work->reason : "some of its code was not counted";
	}
}

static bool has_flop_counters(const struct run *run)
{
	ARRAY_EACH(event, &run->profile.events)
		if (event->counted && strcmp(event->name, EVENT_FLOPS) == 0)
			return true;
	return false;
}

static void fill_variant(struct table *table, uint32_t variant)
{
	const struct run *run = variant_counted_run(table->variants, variant);
	struct outcome *outcome = &table->outcomes[variant];
	if (has_flop_counters(variant_run(table->variants, variant)))
		outcome->gflops_source = GFLOPS_COUNTERS;
	if (!run)
		return;
	uint32_t index = (uint32_t)(run - table->variants->runs.items);
	AUTO_FREE bool *is_counted = xcalloc(run->profile.frames.count, sizeof *is_counted);
	ARRAY_EACH(db_row, &run->profile.counting.frames) {
		uint32_t row = row_of_frame(table, index, db_row->frame);
		is_counted[db_row->frame] = db_row->counted;
		if (row != NONE)
			work_add_row(&table->rows.items[row].cells[variant].work, db_row);
	}
	mark_gaps(table, variant, index, is_counted);
	if (outcome->gflops_source)
		return;
	outcome->gflops_source = GFLOPS_COUNTED;
	ARRAY_EACH(row, &table->rows) {
		struct cell *cell = &row->cells[variant];
		if (cell->present && cell->work.is_counted && !cell->work.lacks_flops &&
		    cell->values[COLUMN_TIME] > 0)
			cell->values[COLUMN_GFLOPS] =
				cell->work.flops / cell->values[COLUMN_TIME] / 1e9;
	}
}

void work_fill(struct table *table)
{
	for (uint32_t variant = 0; variant < table->variants->count; variant++)
		fill_variant(table, variant);
}
