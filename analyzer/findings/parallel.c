#include "findings/parallel.h"

#include "base/text.h"
#include "profile/sampling_error.h"

#include <math.h>

static double measure(const struct search *search, enum measure which)
{
	return measures_mean(search->measures, search->variant, which);
}

/** The sampling error of one thread's @seconds, between MPI_Init and MPI_Finalize. */
static double run_error_s(const struct search *search, double seconds)
{
	struct sample_period period =
		profile_path_period(table_summary(search->table, search->variant));
	return sqrt(sampling_variance_of_share(period, seconds, measure(search, MEASURE_ELAPSED)));
}

/** The sampling variance of a Time of @seconds, which paths found in @variant. */
static double path_variance(const struct table *table, uint32_t variant, double seconds)
{
	const struct profile_summary *summary = table_summary(table, variant);
	return sampling_variance(profile_path_period(summary), seconds,
				 table->outcomes[variant].time_sum_s) /
	       (double)summary->width;
}

static double ranks_of(const struct search *search)
{
	return (double)table_summary(search->table, search->variant)->ranks;
}

static bool is_useful(const struct search *search, const struct table_row *row)
{
	return measures_of_variant(search->measures, search->variant)->is_useful[row->number];
}

void find_serial_code(struct search *search)
{
	uint32_t variant = search->variant;
	double ranks = ranks_of(search), serial_s = measure(search, MEASURE_MAX_SERIAL),
	       idle_share = measure(search, MEASURE_IDLE_IN_SERIAL);
	double named_s = 0;
	ARRAY_EACH(row, &search->table->rows) {
		double threads = table_value(row, variant, COLUMN_THREADS);
		double seconds = table_value(row, variant, COLUMN_CPU) / threads;
		// One thread of a team may also have a function to itself while the others work.
		if (!is_useful(search, row) || !(threads <= ranks) ||
		    !(seconds <= 1.25 * (serial_s - named_s)) || match_row_is_region(&row->id) ||
		    !search_is_clear(search, variant, seconds * idle_share, 0))
			continue;
		AUTO_FREE char *name = finding_name(row->label);
		AUTO_FREE char *who = ranks == 1         ? xstrdup("")
				      : threads == ranks ? xstrdup(" a rank")
							 : xformat(" of %.0f rank%s", threads,
								   plural((uint64_t)threads));
		char *text = xformat("%s runs on one thread%s for %.2f s%s while the others wait.",
				     name, who, seconds, search_in_variant(search));
		search_offer_in(search, row, row,
				(struct finding){.stake_s = seconds * idle_share, .text = text});
		named_s += seconds;
	}
	if (named_s != 0 ||
	    !search_is_clear(search, variant, serial_s * idle_share, run_error_s(search, serial_s)))
		return;
	char *text = xformat(
		"Code outside parallel regions takes %.2f s%s, while the other threads wait.",
		serial_s, search_in_variant(search));
	search_offer(search, NULL,
		     (struct finding){.stake_s = serial_s * idle_share, .text = text});
}

/** The function whose uneven load explains most of @stake_s, or NULL. */
static const struct table_row *most_uneven_function(const struct search *search, double stake_s)
{
	// Serial functions are uneven too, and have a finding of their own.
	double lanes = measure(search, MEASURE_LANES);
	double least_threads = lanes > ranks_of(search) ? ranks_of(search) + 1 : 1;
	const struct table_row *worst = NULL;
	double worst_s = stake_s / 2;
	ARRAY_EACH(row, &search->table->rows) {
		double excess_s = table_value(row, search->variant, COLUMN_MAX_TIME) -
				  table_value(row, search->variant, COLUMN_CPU) / lanes;
		if (is_useful(search, row) &&
		    table_value(row, search->variant, COLUMN_THREADS) >= least_threads &&
		    excess_s > worst_s) {
			worst = row;
			worst_s = excess_s;
		}
	}
	return worst;
}

/** Offer the sentence that begins with @opening, and names the most uneven function if any. */
static void offer_uneven_load(struct search *search, double stake_s, const char *opening)
{
	const struct table_row *row = most_uneven_function(search, stake_s);
	AUTO_FREE char *name = row ? finding_name(row->label) : NULL;
	char *text = name ? xformat("%s, and %s is the most uneven function.", opening, name)
			  : xformat("%s.", opening);
	search_offer_in(search, NULL, row, (struct finding){.stake_s = stake_s, .text = text});
}

/** The mean thread's time that no sample saw. It may be work, and so is no sign of waiting. */
static double unsampled_s(const struct search *search)
{
	ARRAY_EACH(row, &search->table->rows)
		if (strcmp(row->id.name, NAME_UNSAMPLED) == 0)
			return fmax(table_value(row, search->variant, COLUMN_CPU) /
					    measure(search, MEASURE_LANES),
				    0);
	return 0;
}

void find_uneven_ranks(struct search *search)
{
	double mean_s = measure(search, MEASURE_MEAN_RANK_WORK),
	       most_s = measure(search, MEASURE_MAX_RANK_WORK);
	if (!search_is_clear(search, search->variant, most_s - mean_s - unsampled_s(search),
			     run_error_s(search, mean_s)))
		return;
	const char *rank = measures_of_variant(search->measures, search->variant)->busiest_rank;
	EACH_RUN(run, search->table->variants, search->variant)
		if (compare_optional(search->measures->runs[run].busiest_rank, rank) != 0)
			rank = "the busiest";
	AUTO_FREE char *opening =
		xformat("Ranks are unevenly loaded%s: %s works for %.2f s against a mean of %.2f s",
			search_in_variant(search), rank, most_s, mean_s);
	offer_uneven_load(search, most_s - mean_s, opening);
}

void find_uneven_regions(struct search *search)
{
	double wait_s = measure(search, MEASURE_REGION_WAIT);
	if (!search_is_clear(search, search->variant, wait_s - unsampled_s(search),
			     run_error_s(search, measure(search, MEASURE_MEAN_USEFUL))))
		return;
	AUTO_FREE char *opening = xformat("Parallel regions are unevenly loaded%s: the mean thread "
					  "works %.2f s less than its rank's busiest",
					  search_in_variant(search), wait_s);
	offer_uneven_load(search, wait_s, opening);
}

void find_mpi_time(struct search *search)
{
	// With too few cores, MPI's waiting is for those. While one rank has no CPU, the others
	// wait for it in MPI, and they take turns at that.
	double mpi_s = measure(search, MEASURE_LEAST_MPI),
	       own_s = mpi_s - 2 * measure(search, MEASURE_MAX_WAIT);
	const struct binding *binding =
		&measures_of_variant(search->measures, search->variant)->binding;
	if ((binding->sharing && !binding->shares_only_cores) ||
	    search_has_told(search, "tiny_messages", search->variant) ||
	    search_has_told(search, "hub_rank", search->variant) ||
	    !search_is_clear(search, search->variant, own_s / 2, run_error_s(search, mpi_s) / 2))
		return;
	char *text =
		xformat("Every rank spends at least %.2f s in MPI%s; the mpi view shows the calls.",
			mpi_s, search_in_variant(search));
	search_offer(search, NULL, (struct finding){.stake_s = mpi_s, .text = text});
}

/** Whether an earlier finding has named the cause of @variant's time in @category. */
static bool is_explained(const struct search *search, uint32_t variant, enum category category)
{
	if (category == CATEGORY_MEMORY && (search_has_told(search, "allocator", variant) ||
					    search_has_told(search, "array_temporary", variant)))
		return true;
	return (category == CATEGORY_MEMORY || category == CATEGORY_SYSTEM) &&
	       search_has_told(search, "page_faults", variant);
}

void find_costly_libraries(struct search *search)
{
	static const char *const words[CATEGORIES] = {
		[CATEGORY_MATH] = "maths libraries",
		[CATEGORY_MEMORY] = "allocating and copying memory",
		[CATEGORY_IO] = "input and output",
		[CATEGORY_SYSTEM] = "the system",
	};
	const double least_ratio = 1.5;
	const struct table *table = search->table;
	if (!differs_from_baseline(search) ||
	    !table_summary(table, search_baseline(search))->path_ns)
		return;
	struct variant_pair pair =
		search_pair(search, table->outcomes[search->variant].wall_change.delta, 0);
	for (int category = 0; category < CATEGORIES; category++) {
		double more_s = measures_category_s(search->measures, pair.slow, category),
		       less_s = measures_category_s(search->measures, pair.fast, category);
		double error_s = sqrt(path_variance(table, pair.slow, more_s) +
				      path_variance(table, pair.fast, less_s));
		if (!words[category] || more_s < least_ratio * less_s ||
		    is_explained(search, pair.slow, category) ||
		    !search_is_clear(search, search->variant, more_s - less_s, error_s))
			continue;
		char *text = xformat("%s spends %.2f s in %s, against %.2f s for %s.",
				     search_name(search, pair.slow), more_s, words[category],
				     less_s, search_name(search, pair.fast));
		search_offer(search, words[category],
			     (struct finding){.stake_s = more_s - less_s,
					      .text = text,
					      .variant = search_name(search, pair.slow)});
	}
}
