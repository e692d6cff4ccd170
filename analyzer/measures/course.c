#include "measures/course.h"

#include "compare/variants/stretch.h"
#include "profile/timeline.h"

#include <math.h>

struct loading {
	struct course *course;
	const struct profile *profile;
	const struct placement *placements;
};

static void add_frame(uint32_t frame, const double *shares, void *argument)
{
	const struct loading *loading = argument;
	struct course *course = loading->course;
	uint32_t row = loading->placements[frame].row;
	double share = sum_steps(shares, course->first, course->end);
	if (row == NONE || share == 0)
		return;
	if (!course->rows[row])
		course->rows[row] = xcalloc(course->end, sizeof(double));
	double scale_s = (double)loading->profile->frames.items[frame].self_ns / 1e9 /
			 (double)loading->profile->summary.width / share;
	for (uint32_t step = course->first; step < course->end; step++) {
		course->rows[row][step] += scale_s * shares[step];
		course->total_s[step] += scale_s * shares[step];
	}
}

static void add_ranks(const struct rank_steps_record *record, const double *shares, void *argument)
{
	const struct loading *loading = argument;
	for (uint32_t step = 0; step < timeline_steps(&loading->profile->summary); step++)
		loading->course->categories_s[record->category][step] +=
			(double)record->cpu_ns * shares[step];
}

/** Give the categories their known totals, and in a stretch the sum that its rows have. */
static void scale_categories(struct course *course, uint32_t steps,
			     const double category_s[CATEGORIES])
{
	double all[MAX_STEPS] = {0}, kept_s = 0;
	for (int category = 0; category < CATEGORIES; category++)
		for (uint32_t step = 0; step < steps; step++)
			all[step] += course->categories_s[category][step];
	for (int category = 0; category < CATEGORIES; category++) {
		double *line = course->categories_s[category];
		if (sum_steps(line, 0, steps) == 0)
			memcpy(line, sum_steps(all, 0, steps) > 0 ? all : course->total_s,
			       sizeof all);
		double sum = sum_steps(line, 0, steps);
		for (uint32_t step = 0; step < steps && sum > 0; step++)
			kept_s += line[step] *= step >= course->first && step < course->end
							? category_s[category] / sum
							: 0;
	}
	double total_s = sum_steps(course->total_s, course->first, course->end);
	if (kept_s == 0)
		memcpy(course->categories_s[CATEGORY_OTHER], course->total_s, sizeof all);
	for (int category = 0; category < CATEGORIES && kept_s > 0; category++)
		for (uint32_t step = 0; step < steps; step++)
			course->categories_s[category][step] *= total_s / kept_s;
}

struct error *course_load(struct course *course, const struct table *table, uint32_t run,
			  const double category_s[CATEGORIES])
{
	const struct run *own = &table->variants->runs.items[run];
	const struct profile_summary *summary = &own->profile.summary;
	stretch_steps(table->variants, own, &course->first, &course->end);
	course->step_s = (double)summary->step_ns / 1e9;
	course->end_s = fmin((double)summary->timeline_ns / 1e9, course->end * course->step_s);
	course->samples_per_step = (double)summary->samples / timeline_steps(summary);
	course->row_count = table->rows.count;
	course->rows = xcalloc(course->row_count, sizeof(double *));
	struct loading loading = {course, &own->profile, table->match.placements[run]};
	TRY(timeline_each_frame(own->path, &own->profile, add_frame, &loading));
	TRY(timeline_each_rank(own->path, &own->profile, add_ranks, &loading));
	scale_categories(course, timeline_steps(summary), category_s);
	return NULL;
}

void course_fini(struct course *course)
{
	for (uint32_t row = 0; row < course->row_count; row++)
		free(course->rows[row]);
	free(course->rows);
}

double course_idle_s(const struct course *course, uint32_t step)
{
	return fmax(fmin(course->step_s, course->end_s - step * course->step_s) -
			    course->total_s[step],
		    0);
}
