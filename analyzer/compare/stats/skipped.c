#include "compare/stats/skipped.h"

#include <math.h>

// What differs before the stretch may be this share of the difference in wall time, or the
// precision if that is more.
#define TOLERATED_SHARE 0.25

/** Add @sign times @variant's mean Time before the stretch to @rows_s, by row of the match. */
static void add_skipped(const struct table *table, uint32_t variant, double sign, double *rows_s)
{
	EACH_RUN(index, table->variants, variant) {
		const struct run *run = &table->variants->runs.items[index];
		double s_per_ns = sign * 1e-9 / (double)run->profile.summary.width /
				  table->variants->items[variant].runs;
		for (uint32_t frame = 0; frame < run->profile.frames.count; frame++) {
			uint32_t row = table->match.placements[index][frame].any_row;
			if (row != NONE)
				rows_s[row] += s_per_ns * (double)run->skipped_ns[frame];
		}
	}
}

bool skipped_parts_differ(const struct table *table, uint32_t base, uint32_t own)
{
	if (!table->variants->stretch.from_ns)
		return false;
	AUTO_FREE double *rows_s = xcalloc(table->match.rows.count, sizeof *rows_s);
	add_skipped(table, own, 1, rows_s);
	add_skipped(table, base, -1, rows_s);
	// Both parts are equally long, so idle time makes up for the smaller of these sums.
	double more_s = 0, less_s = 0;
	for (uint32_t row = 0; row < table->match.rows.count; row++) {
		more_s += fmax(rows_s[row], 0);
		less_s += fmax(-rows_s[row], 0);
	}
	double base_s = table->outcomes[base].wall_s;
	double precision_s = base_s * table->variants->items[own].precision_pct / 100;
	return fmax(more_s, less_s) >
	       fmax(TOLERATED_SHARE * fabs(table->outcomes[own].wall_s - base_s), precision_s);
}
