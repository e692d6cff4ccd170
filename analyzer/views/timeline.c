// Time by step, for each category and function.

#include "compare/variants/stretch.h"
#include "views/views.h"

#include <math.h>

enum {
	COVERAGE,
	STEP,
	TIME,
};

static const struct view_column columns[] = {
	{"coverage_pct", "Cover%", UNIT_PERCENT},
	{"step_s", NULL, UNIT_SECONDS},
	{"time_s", "Course", UNIT_SERIES},
};

#define IDLE_ROW CATEGORIES
#define FIRST_FUNCTION_ROW (IDLE_ROW + 1)

/** One variant's runs, in steps that suit them all. */
struct mean_timeline {
	struct view *view;
	uint32_t variant;
	uint32_t runs;
	double step_s;
	double from_s;
	double end_s;
	uint32_t count;
};

static void add_line(const struct mean_timeline *mean, uint32_t row,
		     const struct run_timeline *timeline, const double *line)
{
	if (sum_steps(line, timeline->first, timeline->end) == 0)
		return;
	struct view_value *cell = view_cell(mean->view, row, mean->variant);
	if (!cell[TIME].series) {
		cell[STEP].number = mean->step_s;
		cell[TIME].series = view_own(mean->view, sizeof(struct time_series) +
								 mean->count * sizeof(double));
		*cell[TIME].series = (struct time_series){.step_s = mean->step_s,
							  .from_s = mean->from_s,
							  .end_s = mean->end_s,
							  .count = mean->count};
	}
	uint32_t per_step = (uint32_t)lround(mean->step_s / timeline->step_s);
	for (uint32_t step = timeline->first; step < timeline->end; step++)
		cell[TIME].series->values_s[step / per_step] += line[step] / mean->runs;
}

static struct error *add_run(const struct mean_timeline *mean, const struct report *report,
			     uint32_t run)
{
	AUTO(run_timeline_fini) struct run_timeline timeline = {0};
	TRY(run_timeline_load(&timeline, &report->table, run,
			      report->measures.runs[run].whole_category_s));
	for (uint32_t category = 0; category < CATEGORIES; category++)
		add_line(mean, category, &timeline, timeline.categories_s[category]);
	double idle_s[MAX_STEPS] = {0};
	for (uint32_t step = timeline.first; step < timeline.end; step++)
		idle_s[step] = run_timeline_idle_s(&timeline, step);
	add_line(mean, IDLE_ROW, &timeline, idle_s);
	for (uint32_t index = 0; index < report->table.rows.count; index++)
		add_line(mean, FIRST_FUNCTION_ROW + index, &timeline,
			 timeline.rows[report->table.rows.items[index].number]);
	return NULL;
}

static void note_clocks(struct view *view, const char *name, const struct profile_summary *summary)
{
	if (summary->hosts < 2)
		return;
	if (summary->clock_error_ns == UNKNOWN)
		view_note(view,
			  "The hosts of %s are aligned by their clocks, which nothing in the run "
			  "could check.",
			  name);
	else
		view_note(view,
			  "The hosts of %s are aligned to within about %.0f ms, by their clocks "
			  "and the ends of their ranks.",
			  name, ceil((double)summary->clock_error_ns / 1e6));
	if (summary->clock_shift_ns)
		view_note(view, "A clock that was %.2f s off is corrected.",
			  (double)summary->clock_shift_ns / 1e9);
}

static struct error *add_variant(struct view *view, const struct report *report, uint32_t variant)
{
	const variant_list *variants = report->table.variants;
	const char *name = variants->items[variant].name;
	uint64_t step_ns = 0, end_ns = 0;
	EACH_RUN(run, variants, variant) {
		const struct run *own = &variants->runs.items[run];
		if (!own->profile.summary.step_ns) {
			view_note(view, "%s has no timeline: %s.", name,
				  own->imported ? "it is a table"
						: "an earlier crossprof recorded it");
			return NULL;
		}
		step_ns = stretch_common_step_ns(step_ns, own->profile.summary.step_ns);
		end_ns = own->profile.summary.timeline_ns > end_ns
				 ? own->profile.summary.timeline_ns
				 : end_ns;
	}
	if (variants->stretch.is_cut && variants->stretch.to_ns < end_ns)
		end_ns = variants->stretch.to_ns;
	if (!step_ns)
		return NULL;
	struct mean_timeline mean = {.view = view,
				     .variant = variant,
				     .runs = variants->items[variant].runs,
				     .step_s = (double)step_ns / 1e9,
				     .from_s = (double)variants->stretch.from_ns / 1e9,
				     .end_s = (double)end_ns / 1e9,
				     .count = (uint32_t)((end_ns + step_ns - 1) / step_ns)};
	EACH_RUN(run, variants, variant)
		TRY(add_run(&mean, report, run));
	double total_s = report->table.outcomes[variant].time_sum_s;
	for (uint32_t index = 0; index < view->rows.count; index++) {
		struct view_value *cell = view->rows.items[index].cells[variant];
		if (!cell || index == IDLE_ROW)
			continue;
		cell[COVERAGE].number =
			100 * sum_steps(cell[TIME].series->values_s, 0, mean.count) / total_s;
	}
	if (mean.runs > 1)
		view_note(view,
			  "Repeats are averaged, which blurs what they do at different times.");
	note_clocks(view, name, table_summary(&report->table, variant));
	return NULL;
}

struct error *timeline_add(struct report *report)
{
	const struct table *table = &report->table;
	struct view *view = view_add(&report->views,
				     (struct view){.key = "timeline",
						   .title = "Timeline",
						   .row_title = "Name",
						   .detail_key = "module",
						   .columns = columns,
						   .column_count = COUNT_OF(columns)},
				     table->variants->count);
	view->series_column = TIME;
	for (int category = 0; category < CATEGORIES; category++)
		view_add_row(view, (struct view_row){.name = category_names[category],
						     .weight = INFINITY});
	view_add_row(view,
		     (struct view_row){.name = "(idle)", .weight = INFINITY, .for_people = true});
	ARRAY_EACH(row, &table->rows)
		view_add_row(view, (struct view_row){.name = row->id.name,
						     .label = row->label,
						     .detail = row->id.module,
						     .weight = table_largest_coverage(table, row)});
	for (uint32_t variant = 0; variant < view->variants; variant++)
		TRY(add_variant(view, report, variant));
	view_drop_empty_rows(view);
	if (table->variants->stretch.from_ns)
		view_note(view, "Steps count from the run's start, and are 0 before the stretch.");
	return NULL;
}
