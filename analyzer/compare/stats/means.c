#include "compare/stats/means.h"

#include "compare/preemption.h"
#include "compare/stats/levels.h"

#include <math.h>

#define WALL_RESOLUTION_S 0.001

/** The last decimal place that the program printed for any run, as far as the values show it. */
static double metric_resolution(const struct table *table)
{
	double step = 1;
	for (uint32_t run = 0; run < table->variants->runs.count; run++) {
		double value = fabs(table->metrics[run]);
		while (step > value * 1e-12 &&
		       fabs(remainder(value, step)) > fmin(step, value) * 1e-3)
			step /= 10;
	}
	return step;
}

static double mean_of_known(const double *values, uint32_t count)
{
	double sum = 0, known = 0;
	for (uint32_t i = 0; i < count; i++) {
		sum += isnan(values[i]) ? 0 : values[i];
		known += !isnan(values[i]);
	}
	return sum / known;
}

/** The ranking goes by the metric if all that could win were asked for one, of one direction. */
static bool ranks_by_metric(const struct table *table)
{
	const struct variant *first = NULL;
	for (uint32_t variant = 0; variant < table->variants->count && !first; variant++)
		if (!isnan(table->outcomes[variant].metric))
			first = &table->variants->items[variant];
	ARRAY_EACH(variant, table->variants) {
		// A variant that has lost its stored results no longer knows that it was asked.
		bool asked = first && (variant->has_metric
					       ? variant->more_metric_is_better ==
							 first->more_metric_is_better
					       : variant->sweep && variant->sweep == first->sweep);
		if (!asked && !variant_is_faulty(variant))
			return false;
	}
	return first;
}

struct quantity means_quantity(const struct table *table, bool of_metric, uint32_t variant)
{
	double resolution = of_metric ? table->metric_resolution : WALL_RESOLUTION_S;
	return (struct quantity){.values = of_metric ? table->metrics : table->walls_s,
				 .more_is_faster =
					 of_metric &&
					 table->variants->items[variant].more_metric_is_better,
				 .base_resolution = resolution,
				 .own_resolution = resolution};
}

static void scale_times(struct table *table, uint32_t variant, double scale)
{
	table->outcomes[variant].wall_s *= scale;
	table->outcomes[variant].time_sum_s *= scale;
	ARRAY_EACH(row, &table->rows) {
		double *values = row->cells[variant].values;
		values[COLUMN_TIME] *= scale;
		values[COLUMN_MAX_TIME] *= scale;
		values[COLUMN_DEV_TIME] *= scale;
		values[COLUMN_CPU] *= scale;
		values[COLUMN_GFLOPS] /= scale;
	}
}

static void find_disturbed(struct table *table, bool of_metric, struct usual_value *usual_values)
{
	for (uint32_t index = 0; index < table->variants->count; index++) {
		const struct variant *variant = &table->variants->items[index];
		struct quantity quantity = means_quantity(table, of_metric, index);
		const double *values = quantity.values + variant->first_run;
		bool *is_disturbed =
			of_metric ? table->metric_is_disturbed : table->wall_is_disturbed;
		usual_values[index] = usual_value_of(values, variant->runs);
		rounds_find_disturbed(values, variant->runs, usual_values[index],
				      of_metric ? 0 : WALL_RESOLUTION_S, quantity.more_is_faster,
				      is_disturbed + variant->first_run);
	}
}

/** Scale the means, and find the disturbed runs, and the slow runs of what the ranking goes by. */
static void level_means(struct table *table, bool of_metric)
{
	const variant_list *variants = table->variants;
	AUTO_FREE double *scales = xcalloc(variants->count, sizeof *scales);
	AUTO_FREE bool *is_slow = xcalloc(variants->runs.count, sizeof *is_slow);
	struct quantity quantity = means_quantity(table, of_metric, table->baseline);
	AUTO_FREE struct usual_value *usual_values = xcalloc(variants->count, sizeof *usual_values);
	find_disturbed(table, of_metric, usual_values);
	levels_find(table, &quantity, usual_values, scales, is_slow);
	for (uint32_t variant = 0; variant < variants->count; variant++) {
		if (of_metric)
			table->outcomes[variant].metric *= scales[variant];
		else
			scale_times(table, variant,
				    table->outcomes[variant].time_scale = scales[variant]);
	}
	// A run that waited for a CPU is known to have been slowed by the machine.
	for (uint32_t run = 0; of_metric == table->ranked_by_metric && run < variants->runs.count;
	     run++)
		table->is_slow[run] = is_slow[run] && !table->is_preempted[run];
}

void means_compute(struct table *table)
{
	const variant_list *variants = table->variants;
	uint32_t runs = variants->runs.count;
	table->walls_s = xcalloc(runs, sizeof(double));
	table->metrics = xcalloc(runs, sizeof(double));
	table->wall_is_disturbed = xcalloc(runs, sizeof(bool));
	table->metric_is_disturbed = xcalloc(runs, sizeof(bool));
	table->is_preempted = xcalloc(runs, sizeof(bool));
	table->is_slow = xcalloc(runs, sizeof(bool));
	for (uint32_t variant = 0; variant < table->variants->count; variant++)
		EACH_RUN(run, table->variants, variant)
			table->is_preempted[run] =
				preemption_disturbs(table->variants, variant, run);
	for (uint32_t i = 0; i < runs; i++) {
		const struct run *run = &variants->runs.items[i];
		table->walls_s[i] =
			run->imported ? NAN : (double)run->profile.summary.wall_ns / 1e9;
		table->metrics[i] = run->metric;
	}
	table->metric_resolution = metric_resolution(table);
	for (uint32_t index = 0; index < variants->count; index++) {
		const struct variant *variant = &variants->items[index];
		uint32_t first = variant->first_run;
		table->outcomes[index].wall_s =
			mean_of_known(table->walls_s + first, variant->runs);
		table->outcomes[index].metric =
			mean_of_known(table->metrics + first, variant->runs);
	}
	table->ranked_by_metric = ranks_by_metric(table);
	level_means(table, false);
	level_means(table, true);
	for (uint32_t variant = 0; variant < variants->count; variant++)
		table->outcomes[variant].is_erratic = levels_show_erratic(table, variant);
}
