#include "views/views.h"

#include "findings/findings.h"

#include <math.h>

#define VIEW_NAME(name) #name,
const char *const view_names[] = {VIEWS(VIEW_NAME)};

#define VIEW_FUNCTION(name) name##_add,
static struct error *(*const builders[])(struct report *) = {VIEWS(VIEW_FUNCTION)};

#define VIEWS_OF_STRETCH                                                                           \
	(1u << VIEW_functions | 1u << VIEW_summary | 1u << VIEW_categories | 1u << VIEW_timeline)

static bool *find_useful_rows(const struct report *report, uint32_t run)
{
	const struct table *table = &report->table;
	const struct profile *profile = &table->variants->runs.items[run].profile;
	bool *useful = xcalloc(table->rows.count, sizeof *useful);
	for (uint32_t frame = 0; frame < profile->frames.count; frame++) {
		uint32_t row = table->match.placements[run][frame].row;
		if (row == NONE || useful[row])
			continue;
		enum category category = frame_category(profile, frame);
		useful[row] = category == CATEGORY_APPLICATION || category == CATEGORY_MATH;
	}
	return useful;
}

static struct error *measure_timeline(struct report *report, uint32_t run)
{
	const struct table *table = &report->table;
	const struct run *own = &table->variants->runs.items[run];
	struct run_metrics *metrics = &report->run_metrics[run];
	memcpy(metrics->whole_category_s, metrics->category_s, sizeof metrics->category_s);
	if (!own->profile.summary.step_ns)
		return NULL;
	AUTO(run_timeline_fini) struct run_timeline timeline = {0};
	TRY(run_timeline_load(&timeline, table, run, metrics->whole_category_s));
	double no_cpu_s = fmax(metrics->measures[MEASURE_MAX_WAIT], 0);
	if (table->variants->stretch.is_cut) {
		for (int category = 0; category < CATEGORIES; category++)
			metrics->category_s[category] = sum_steps(timeline.categories_s[category],
								  timeline.first, timeline.end);
		for (int measure = 0; measure < MEASURES; measure++)
			metrics->measures[measure] = NAN;
	}
	// A pause in the recording would pass for start-up or a stall.
	double length_s = timeline.end_s - timeline.first * timeline.step_s;
	if ((double)own->profile.summary.wall_ns / 1e9 < 0.9 * length_s)
		return NULL;
	patterns_find(metrics->patterns, &timeline, table, metrics->is_useful, no_cpu_s);
	return NULL;
}

static struct error *measure_runs(struct report *report)
{
	const variant_list *variants = report->table.variants;
	report->run_metrics = xcalloc(variants->runs.count, sizeof *report->run_metrics);
	for (uint32_t run = 0; run < variants->runs.count; run++) {
		TRY(run_metrics_init(&report->run_metrics[run], &variants->runs.items[run]));
		report->run_metrics[run].is_useful = find_useful_rows(report, run);
		TRY(measure_timeline(report, run));
	}
	return NULL;
}

/** Two threads a core are often meant, so that is told only if @asked or if variants differ. */
static void warn_of_sharing(struct report *report, bool asked)
{
	const uint32_t most_named = 3;
	const variant_list *variants = report->table.variants;
	AUTO_BUFFER struct buffer cases = {0};
	const char *first = report->run_metrics[variants->items[0].first_run].binding.sharing;
	uint32_t count = 0, like_first = 0;
	ARRAY_EACH(variant, variants) {
		const struct binding *binding = &report->run_metrics[variant->first_run].binding;
		asked |= binding->sharing && !binding->shares_only_cores;
		like_first += first && binding->sharing && strcmp(binding->sharing, first) == 0;
		if (!binding->sharing || ++count > most_named)
			continue;
		buffer_separate(&cases, "; ");
		buffer_format(&cases, "%s in %s", binding->sharing, variant->name);
	}
	if (like_first == variants->count) {
		buffer_truncate(&cases, 0);
		buffer_format(&cases, "%s%s", first, count > 1 ? " in every variant" : "");
	} else if (count > most_named) {
		buffer_format(&cases, "; and more");
	}
	if (count && (asked || count < variants->count))
		warning_advise(warning_add(&report->table.warnings, "shared_cores",
					   "busy threads shared a core: %s.", cases.bytes),
			       "That can outweigh any compiler's effect: check the launcher's "
			       "binding and OMP_PLACES.");
}

struct error *report_add_views(struct report *report, unsigned kinds)
{
	report->shows_functions = kinds & 1u << VIEW_functions;
	TRY(measure_runs(report));
	warn_of_sharing(report, kinds & 1u << VIEW_summary);
	TRY(hotspots_load(&report->loops, &report->table, HOTSPOT_LOOP));
	TRY(hotspots_load(&report->code, &report->table, HOTSPOT_CODE));
	TRY(waits_load(&report->waits, &report->table));
	findings_add(report);
	for (int kind = 0; kind < VIEW_KINDS; kind++) {
		uint32_t added = report->views.count;
		if (kind == VIEW_functions || kinds & 1u << kind)
			TRY(builders[kind](report));
		for (; added < report->views.count; added++)
			if (report->table.variants->stretch.is_cut &&
			    !(VIEWS_OF_STRETCH & 1u << kind))
				view_blank(&report->views.items[added], NOTE_WHOLE_RUNS);
	}
	return NULL;
}

void report_fini(struct report *report)
{
	ARRAY_EACH(view, &report->views)
		view_fini(view);
	free(report->views.items);
	for (uint32_t run = 0; report->run_metrics && run < report->table.variants->runs.count;
	     run++)
		run_metrics_fini(&report->run_metrics[run]);
	free(report->run_metrics);
	finding_list_fini(&report->findings);
	hotspots_fini(&report->loops);
	hotspots_fini(&report->code);
	waits_fini(&report->waits);
	table_fini(&report->table);
}

double report_category_s(const struct report *report, uint32_t variant, enum category category)
{
	double sum = 0;
	EACH_RUN(run, report->table.variants, variant)
		sum += report->run_metrics[run].category_s[category];
	return sum / report->table.variants->items[variant].runs;
}

double report_measure(const struct report *report, uint32_t variant, enum measure measure)
{
	double sum = 0;
	EACH_RUN(run, report->table.variants, variant)
		sum += report->run_metrics[run].measures[measure];
	return sum / report->table.variants->items[variant].runs;
}

bool report_has_paths(const struct report *report, uint32_t variant, struct view *view)
{
	const variant_list *variants = report->table.variants;
	bool has_paths = true;
	EACH_RUN(run, variants, variant)
		has_paths &= variants->runs.items[run].profile.summary.path_ns > 0;
	if (!has_paths)
		view_note(view, "%s has no paths: %s.", variants->items[variant].name,
			  variant_run(variants, variant)->imported
				  ? "it is a table"
				  : "record it with a --path-rate above 0");
	return has_paths;
}
