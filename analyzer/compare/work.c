#include "compare/work.h"

#include <math.h>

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
	work->fetched_bytes += (double)db_row->fetched_bytes;
	work->dirtied_bytes += (double)db_row->dirtied_bytes;
	work->streamed_bytes += (double)db_row->streamed_bytes;
	work->arithmetic_ns += (double)db_row->arithmetic_ns;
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
