#include "measures/measures.h"

#include <math.h>

static bool *find_useful_rows(const struct measures *measures, uint32_t run)
{
	const struct table *table = measures->table;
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

static struct error *measure_timeline(struct measures *measures, uint32_t run)
{
	const struct table *table = measures->table;
	const struct run *own = &table->variants->runs.items[run];
	struct run_metrics *metrics = &measures->runs[run];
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

static struct error *measure_runs(struct measures *measures)
{
	const variant_list *variants = measures->table->variants;
	measures->runs = xcalloc(variants->runs.count, sizeof *measures->runs);
	for (uint32_t run = 0; run < variants->runs.count; run++) {
		TRY(run_metrics_init(&measures->runs[run], &variants->runs.items[run]));
		measures->runs[run].is_useful = find_useful_rows(measures, run);
		TRY(measure_timeline(measures, run));
	}
	return NULL;
}

struct error *measures_load(struct measures *measures, const struct table *table)
{
	measures->table = table;
	TRY(measure_runs(measures));
	TRY(hotspots_load(&measures->loops, table, HOTSPOT_LOOP));
	TRY(hotspots_load(&measures->code, table, HOTSPOT_CODE));
	TRY(overheads_load(&measures->overheads, table));
	TRY(messages_load(&measures->messages, table->variants));
	return waits_load(&measures->waits, table);
}

void measures_fini(struct measures *measures)
{
	for (uint32_t run = 0; measures->runs && run < measures->table->variants->runs.count; run++)
		run_metrics_fini(&measures->runs[run]);
	free(measures->runs);
	hotspots_fini(&measures->loops);
	hotspots_fini(&measures->code);
	waits_fini(&measures->waits);
	overheads_fini(&measures->overheads);
	messages_fini(&measures->messages);
}

double measures_category_s(const struct measures *measures, uint32_t variant,
			   enum category category)
{
	double sum = 0;
	EACH_RUN(run, measures->table->variants, variant)
		sum += measures->runs[run].category_s[category];
	return sum / measures->table->variants->items[variant].runs;
}

double measures_mean(const struct measures *measures, uint32_t variant, enum measure measure)
{
	double sum = 0;
	EACH_RUN(run, measures->table->variants, variant)
		sum += measures->runs[run].measures[measure];
	return sum / measures->table->variants->items[variant].runs;
}
