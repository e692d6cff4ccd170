#include "measures/run_timeline.h"

#include "compare/variants/stretch.h"
#include "profile/sampling_error.h"
#include "profile/timeline.h"

#include <math.h>

struct loading {
	struct run_timeline *timeline;
	const struct profile *profile;
	const struct placement *placements;
};

static void add_frame(uint32_t frame, const double *shares, void *argument)
{
	const struct loading *loading = argument;
	struct run_timeline *timeline = loading->timeline;
	uint32_t row = loading->placements[frame].row;
	double share = sum_steps(shares, timeline->first, timeline->end);
	if (row == NONE || share == 0)
		return;
	if (!timeline->rows[row])
		timeline->rows[row] = xcalloc(timeline->end, sizeof(double));
	double scale_s = (double)loading->profile->frames.items[frame].self_ns / 1e9 /
			 (double)loading->profile->summary.width / share;
	for (uint32_t step = timeline->first; step < timeline->end; step++) {
		timeline->rows[row][step] += scale_s * shares[step];
		timeline->total_s[step] += scale_s * shares[step];
	}
}

static void add_ranks(const struct rank_steps_row *db_row, const double *shares, void *argument)
{
	const struct loading *loading = argument;
	for (uint32_t step = 0; step < timeline_steps(&loading->profile->summary); step++)
		loading->timeline->categories_s[db_row->category][step] +=
			(double)db_row->cpu_ns * shares[step];
}

/** Give the categories their known totals, and in a stretch the sum that its rows have. */
static void scale_categories(struct run_timeline *timeline, uint32_t steps,
			     const double category_s[CATEGORIES])
{
	double all[MAX_STEPS] = {0}, kept_s = 0;
	for (int category = 0; category < CATEGORIES; category++)
		for (uint32_t step = 0; step < steps; step++)
			all[step] += timeline->categories_s[category][step];
	for (int category = 0; category < CATEGORIES; category++) {
		double *line = timeline->categories_s[category];
		if (sum_steps(line, 0, steps) == 0)
			memcpy(line, sum_steps(all, 0, steps) > 0 ? all : timeline->total_s,
			       sizeof all);
		double sum = sum_steps(line, 0, steps);
		for (uint32_t step = 0; step < steps && sum > 0; step++)
			kept_s += line[step] *= step >= timeline->first && step < timeline->end
							? category_s[category] / sum
							: 0;
	}
	double total_s = sum_steps(timeline->total_s, timeline->first, timeline->end);
	if (kept_s == 0)
		memcpy(timeline->categories_s[CATEGORY_OTHER], timeline->total_s, sizeof all);
	for (int category = 0; category < CATEGORIES && kept_s > 0; category++)
		for (uint32_t step = 0; step < steps; step++)
			timeline->categories_s[category][step] *= total_s / kept_s;
}

struct error *run_timeline_load(struct run_timeline *timeline, const struct table *table,
				uint32_t run, const double category_s[CATEGORIES])
{
	const struct run *own = &table->variants->runs.items[run];
	const struct profile_summary *summary = &own->profile.summary;
	stretch_steps(table->variants, own, &timeline->first, &timeline->end);
	timeline->step_s = (double)summary->step_ns / 1e9;
	timeline->end_s =
		fmin((double)summary->timeline_ns / 1e9, timeline->end * timeline->step_s);
	double period_ns = (double)profile_flat_period(&own->profile).longest_ns;
	double samples = period_ns > 0 ? profile_total_ns(&own->profile) / period_ns : 0;
	timeline->samples_per_step = samples / (timeline->end - timeline->first);
	timeline->row_count = table->rows.count;
	timeline->rows = xcalloc(timeline->row_count, sizeof(double *));
	struct loading loading = {timeline, &own->profile, table->match.placements[run]};
	TRY(timeline_each_frame(own->path, &own->profile, add_frame, &loading));
	TRY(timeline_each_rank(own->path, &own->profile, add_ranks, &loading));
	scale_categories(timeline, timeline_steps(summary), category_s);
	return NULL;
}

void run_timeline_fini(struct run_timeline *timeline)
{
	for (uint32_t row = 0; row < timeline->row_count; row++)
		free(timeline->rows[row]);
	free(timeline->rows);
}

double run_timeline_idle_s(const struct run_timeline *timeline, uint32_t step)
{
	return fmax(fmin(timeline->step_s, timeline->end_s - step * timeline->step_s) -
			    timeline->total_s[step],
		    0);
}
