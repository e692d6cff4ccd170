// The page's timeline: the hot rows of the view, and each variant's ranks against time.

#include "compare/variants/stretch.h"
#include "profile/timeline.h"
#include "render/html/html_data.h"

#include <math.h>

// The page has the timelines of this many functions, and fewer where there are many variants.
#define MOST_FUNCTIONS 100
#define LEAST_FUNCTIONS 12
#define ALL_FUNCTIONS 600
#define MOST_RANK_MAPS 16

// A value is a whole number of these parts of a step.
#define PARTS 10000

// A cell of a rank map is a letter for its chief category, and a digit for how busy it is.
#define FIRST_CATEGORY 'a'
#define BUSY_LEVELS 9

static json_t *series_json(const struct time_series *series)
{
	if (!series)
		return json_null();
	json_t *array = json_array();
	for (uint32_t step = 0; step < series->count; step++)
		json_array_append_new(array, json_integer(llround(PARTS * series->values_s[step] /
								  series->step_s)));
	return array;
}

struct rank_map {
	uint32_t steps;
	json_t *labels;
	uint32_t last_first_rank;
	ARRAY(struct rank_step {
		double all_ns; // for each rank
		double most_ns;
		enum category chief;
	})
	cells;
};

static void add_ranks(const struct rank_steps_row *db_row, const double *shares, void *argument)
{
	struct rank_map *map = argument;
	if (!map->cells.count || db_row->first_rank != map->last_first_rank) {
		json_array_append_new(map->labels,
				      db_row->first_rank == db_row->last_rank
					      ? json_sprintf("rank %u", db_row->first_rank)
					      : json_sprintf("ranks %u–%u", db_row->first_rank,
							     db_row->last_rank));
		ARRAY_EXTEND(&map->cells, map->cells.count + map->steps);
		map->last_first_rank = db_row->first_rank;
	}
	for (uint32_t step = 0; step < map->steps; step++) {
		struct rank_step *cell = &map->cells.items[map->cells.count - map->steps + step];
		double own_ns = (double)db_row->cpu_ns * shares[step] / db_row->ranks;
		cell->all_ns += own_ns;
		if (own_ns > cell->most_ns) {
			cell->most_ns = own_ns;
			cell->chief = db_row->category;
		}
	}
}

static struct error *add_rank_map(const struct run *run, json_t *variant)
{
	const struct profile_summary *summary = &run->profile.summary;
	struct rank_map map = {.steps = timeline_steps(summary), .labels = json_array()};
	struct error *error = timeline_each_rank(run->path, &run->profile, add_ranks, &map);
	double full_ns =
		(double)summary->step_ns * (double)summary->width / fmax((double)summary->ranks, 1);
	AUTO_BUFFER struct buffer cells = {0};
	ARRAY_EACH(cell, &map.cells) {
		buffer_add_char(&cells, (char)(FIRST_CATEGORY + cell->chief));
		buffer_add_char(&cells,
				(char)('0' + (int)fmin(round(BUSY_LEVELS * cell->all_ns / full_ns),
						       BUSY_LEVELS)));
	}
	free(map.cells.items);
	json_object_set_new(variant, "ranks",
			    json_pack("{s:o, s:f, s:s}", "labels", map.labels, "step_s",
				      (double)summary->step_ns / 1e9, "cells",
				      buffer_text(&cells)));
	return error;
}

static json_t *axis_json(const struct view *view, uint32_t variant)
{
	ARRAY_EACH(row, &view->rows) {
		const struct time_series *series =
			view_value(row, variant, view->series_column).series;
		if (series)
			return json_pack("{s:f, s:f, s:f, s:n}", "step_s", series->step_s, "from_s",
					 series->from_s, "end_s", series->end_s, "ranks");
	}
	return json_null();
}

/** The shortest step that holds whole steps of every run, which is the one that --from cuts by. */
static uint64_t common_step_ns(const variant_list *variants)
{
	uint64_t step_ns = 0;
	ARRAY_EACH(run, &variants->runs)
		step_ns = stretch_common_step_ns(step_ns, run->profile.summary.step_ns);
	return step_ns;
}

struct busy_steps {
	uint32_t count;
	bool has_time[MAX_STEPS];
};

static void mark_busy_steps(uint32_t frame, const double *shares, void *argument)
{
	struct busy_steps *busy = argument;
	for (uint32_t step = 0; step < busy->count; step++)
		busy->has_time[step] |= shares[step] > 0;
}

/** Give @axis each run's end, and a digit for each common step: 1 if the run has CPU time there. */
static struct error *add_runs(const variant_list *variants, uint32_t variant, json_t *axis)
{
	json_t *runs = json_array();
	json_object_set_new(axis, "runs", runs);
	uint64_t step_ns = common_step_ns(variants);
	EACH_RUN(index, variants, variant) {
		const struct run *run = &variants->runs.items[index];
		const struct profile_summary *summary = &run->profile.summary;
		struct busy_steps busy = {.count = timeline_steps(summary)};
		TRY(timeline_each_frame(run->path, &run->profile, mark_busy_steps, &busy));
		char digits[MAX_STEPS + 1] = "";
		for (uint32_t step = 0; step < busy.count; step++) {
			char *digit = &digits[step * summary->step_ns / step_ns];
			*digit = busy.has_time[step] || *digit == '1' ? '1' : '0';
		}
		json_array_append_new(runs, json_pack("{s:f, s:s}", "end_s",
						      (double)summary->timeline_ns / 1e9, "busy",
						      digits));
	}
	return NULL;
}

struct error *html_add_timeline(struct html_names *names, const struct report *report,
				const struct view *view, json_t *root)
{
	json_t *variants = json_array(), *categories = json_array(), *functions = json_array();
	json_object_set_new(root, "timeline",
			    json_pack("{s:f, s:o, s:o, s:o, s:o}", "step_s",
				      (double)common_step_ns(report->table.variants) / 1e9,
				      "variants", variants, "categories", categories, "functions",
				      functions, "notes", html_texts(&view->notes)));
	double room =
		fmax(fmin((double)ALL_FUNCTIONS / view->variants, MOST_FUNCTIONS), LEAST_FUNCTIONS);
	ARRAY_EACH(row, &view->rows) {
		if (row->for_people || (row->detail && (double)json_array_size(functions) >= room))
			continue;
		json_t *cells = json_array();
		for (uint32_t variant = 0; variant < view->variants; variant++)
			json_array_append_new(
				cells,
				series_json(view_value(row, variant, view->series_column).series));
		json_array_append_new(row->detail ? functions : categories,
				      json_pack("{s:o, s:o, s:o}", "name",
						html_name(names, view_label(row)), "module",
						html_name(names, row->detail), "cells", cells));
	}
	for (uint32_t variant = 0; variant < view->variants; variant++) {
		json_t *axis = axis_json(view, variant);
		json_array_append_new(variants, axis);
		if (json_is_null(axis))
			continue;
		TRY(add_runs(report->table.variants, variant, axis));
		const struct run *run = variant_run(report->table.variants, variant);
		if (run->profile.summary.ranks > 1 && variant < MOST_RANK_MAPS)
			TRY(add_rank_map(run, axis));
	}
	return NULL;
}
