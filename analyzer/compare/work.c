#include "compare/work.h"

#include "compare/table.h"

#include <math.h>

// A row has rates if its counted functions hold the first share of its time, and counts with the
// second.
#define WHOLE_SHARE 0.99
#define LEAST_SHARE 0.5

const char *const bound_names[] = {
	[BOUND_EXACT] = "exact",         [BOUND_UPPER] = "upper",
	[BOUND_LOWER] = "lower",         [BOUND_APPROXIMATE] = "approximate",
	[BOUND_OTHER_RUN] = "other_run",
};

static enum bound bound_of(const struct work *work, bool may_be_low)
{
	if (!work->is_counted)
		return BOUND_NONE;
	if (work->is_other_work)
		return BOUND_OTHER_RUN;
	if (work->is_masked)
		return may_be_low ? BOUND_APPROXIMATE : BOUND_UPPER;
	return may_be_low ? BOUND_LOWER : BOUND_EXACT;
}

enum bound work_bound(const struct work *work)
{
	return bound_of(work, work->reason || work->lacks_flops || work->lacks_bytes);
}

enum bound work_flops_bound(const struct work *work)
{
	return bound_of(work, work->may_lack_flops || work->lacks_flops);
}

static void add_known(double *sum, uint64_t count, bool is_first)
{
	double value = count == UNKNOWN ? NAN : (double)count;
	*sum = is_first ? value : *sum + value;
}

void work_add_row(struct work *work, const struct profile_work *db_row)
{
	if (!work->reason || (db_row->is_other_work && !work->is_other_work))
		work->reason = db_row->reason;
	work->may_lack_flops |= !db_row->counted || db_row->may_lack_flops;
	if (!db_row->counted)
		return;
	bool is_first = !work->is_counted;
	work->is_counted = true;
	work->flops += (double)db_row->flops;
	work->bytes_loaded += (double)db_row->bytes_loaded;
	work->bytes_stored += (double)db_row->bytes_stored;
	work->instructions += (double)db_row->instructions;
	for (int vector_width = MIX_SCALAR; vector_width <= MIX_SVE; vector_width++)
		work->arithmetic[vector_width] += (double)db_row->arithmetic[vector_width];
	// Inlined copies are never called, so they leave a row's calls as they are.
	if (is_first || db_row->calls != UNKNOWN)
		add_known(&work->calls, db_row->calls, is_first || isnan(work->calls));
	add_known(&work->iterations, db_row->iterations, is_first);
	add_known(&work->entries, db_row->entries, is_first);
	double bytes = (double)db_row->bytes_loaded + (double)db_row->bytes_stored;
	if (bytes > work->part_bytes) {
		work->part_bytes = bytes;
		work->footprint_bytes = (double)db_row->footprint_bytes;
	}
	work->lacks_flops |= db_row->lacks_flops;
	work->lacks_bytes |= db_row->lacks_bytes;
	work->is_masked |= db_row->is_masked;
	work->is_other_work |= db_row->is_other_work;
}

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
