#include "compare/columns.h"

#include <math.h>

static double deviation(const struct moments *moments, double count)
{
	return count > 1 ? sqrt(fmax(moments->squares - moments->sum * moments->sum / count, 0) /
				(count - 1))
			 : 0;
}

static double coverage_pct(const struct column_input *input)
{
	return 100 * input->spread->cpu_s / input->total_s;
}

static double time_s(const struct column_input *input)
{
	return input->spread->cpu_s / input->width;
}

static double max_time_s(const struct column_input *input)
{
	return input->spread->max_s;
}

static double threads(const struct column_input *input)
{
	return input->spread->threads;
}

static double dev_coverage_pct(const struct column_input *input)
{
	return deviation(&input->spread->coverage, input->spread->threads);
}

static double dev_time_s(const struct column_input *input)
{
	return deviation(&input->spread->time, input->spread->threads);
}

static double cpu_s(const struct column_input *input)
{
	return input->spread->cpu_s;
}

const struct column_entry column_table[FIXED_COLUMNS] = {
	[COLUMN_COVERAGE] = {.key = "coverage_pct",
			     .title = "Coverage (%)",
			     .short_title = "Cover%",
			     .maqao_key = "time_p",
			     .value = coverage_pct},
	[COLUMN_TIME] = {.key = "time_s",
			 .title = "Time (s)",
			 .short_title = "Time",
			 .maqao_title = "Inclusive Time w.r.t. Wall Time(s)",
			 .value = time_s},
	[COLUMN_MAX_TIME] = {.key = "max_time_s",
			     .title = "Max Time over Threads (s)",
			     .short_title = "Max",
			     .maqao_title = "Max Inc. Time over Threads(s)",
			     .maqao_key = "time_s_max",
			     .is_over_threads = true,
			     .value = max_time_s},
	[COLUMN_THREADS] = {.key = "threads",
			    .title = "Nb Threads",
			    .short_title = "Threads",
			    .maqao_key = "nb_threads",
			    .is_count = true,
			    .is_over_threads = true,
			    .value = threads},
	// counters.c and table_work.c fill this column.
	[COLUMN_GFLOPS] = {.key = "gflops", .title = "GFLOP/s", .short_title = "GFLOP/s"},
	[COLUMN_DEV_COVERAGE] = {.key = "dev_coverage_pct",
				 .title = "Deviation (coverage)",
				 .short_title = "Dev%",
				 .maqao_key = "cov_deviation",
				 .is_over_threads = true,
				 .value = dev_coverage_pct},
	[COLUMN_DEV_TIME] = {.key = "dev_time_s",
			     .title = "Deviation (time)",
			     .short_title = "Dev",
			     .maqao_key = "time_deviation",
			     .is_over_threads = true,
			     .value = dev_time_s},
	[COLUMN_CPU] = {.key = "cpu_s", .value = cpu_s},
};
