#include "findings/findings.h"

#include "base/text.h"

#include <math.h>
#include <stdarg.h>

#define MAJOR_FINDINGS 5
#define MAX_FINDINGS 20

// What is at stake must be this much of the wall time, and this many times the sampling error.
#define LEAST_SHARE 0.05
#define LEAST_S 0.05
#define LEAST_ERRORS 4

struct search {
	const struct report *report;
	finding_list *findings;
	struct interner topics; // numbered as the findings are
	uint32_t variant;
	const struct table_row *row; // that the next finding names, or NULL
};

/** The error of @seconds, of one thread, that paths found within @whole_s. */
static double path_error_s(const struct search *search, double seconds, double whole_s)
{
	uint64_t rate_hz = table_summary(&search->report->table, search->variant)->path_rate_hz;
	return sqrt(fmax(seconds * (1 - seconds / whole_s), 0) / (double)(rate_hz ? rate_hz : 100));
}

static bool is_clear(const struct search *search, double stake_s, double error_s)
{
	return stake_s >= LEAST_S &&
	       stake_s >= LEAST_SHARE * search->report->table.outcomes[search->variant].wall_s &&
	       stake_s >= LEAST_ERRORS * error_s;
}

static const char *view_of(const char *kind)
{
	return strcmp(kind, "mpi") == 0              ? "mpi"
	       : strcmp(kind, "costly_library") == 0 ? "categories,callers"
						     : "efficiency,threads";
}

/** Variants often share a fault. Each @topic is told once, of the variant that it costs most. */
static void __attribute__((format(printf, 5, 6)))
tell(struct search *search, const char *kind, const char *topic, double stake_s, const char *format,
     ...)
{
	uint32_t index = interner_number(&search->topics, topic);
	ARRAY_EXTEND(search->findings, index + 1);
	struct finding *finding = &search->findings->items[index];
	const struct table_row *row = TAKE(search->row);
	if (stake_s <= finding->stake_s)
		return;
	struct buffer text = {0};
	va_list arguments;
	va_start(arguments, format);
	buffer_vformat(&text, format, arguments);
	va_end(arguments);
	finding_fini(finding);
	*finding =
		(struct finding){stake_s, buffer_take(&text), .kind = kind, .view = view_of(kind)};
	if (row)
		finding_add_place(finding, (struct finding_place){NULL, row, stake_s});
}

/** " in gcc", where there is another variant. */
static char *where(const struct search *search)
{
	const variant_list *variants = search->report->table.variants;
	return variants->count > 1 ? xformat(" in %s", variants->items[search->variant].name)
				   : xstrdup("");
}

static double measure(const struct search *search, enum measure which)
{
	return report_measure(search->report, search->variant, which);
}

static void find_serial_code(struct search *search, const bool *useful)
{
	const struct table *table = &search->report->table;
	double ranks = (double)table_summary(table, search->variant)->ranks;
	double serial_s = measure(search, MEASURE_MAX_SERIAL),
	       idle_share = measure(search, MEASURE_IDLE_IN_SERIAL);
	AUTO_FREE char *place = where(search);
	double named_s = 0;
	ARRAY_EACH(row, &table->rows) {
		double threads = table_value(row, search->variant, COLUMN_THREADS);
		double seconds = table_value(row, search->variant, COLUMN_CPU) / threads;
		// One thread of a team may also have a function to itself while the others work.
		if (!useful[row->number] || !(threads <= ranks) ||
		    !(seconds <= 1.25 * (serial_s - named_s)) || match_row_is_region(&row->id) ||
		    !is_clear(search, seconds * idle_share, 0))
			continue;
		AUTO_FREE char *name = finding_name_of(row);
		AUTO_FREE char *who = ranks == 1         ? xstrdup("")
				      : threads == ranks ? xstrdup(" a rank")
							 : xformat(" of %.0f rank%s", threads,
								   plural((uint64_t)threads));
		search->row = row;
		tell(search, "serial", row->id.key, seconds * idle_share,
		     "%s runs on one thread%s for %.2f s%s while the others wait.", name, who,
		     seconds, place);
		named_s += seconds;
	}
	if (named_s == 0 &&
	    is_clear(search, serial_s * idle_share,
		     path_error_s(search, serial_s, measure(search, MEASURE_ELAPSED))))
		tell(search, "serial", "serial", serial_s * idle_share,
		     "Code outside parallel regions takes %.2f s%s, while the other threads wait.",
		     serial_s, place);
}

/** A clause that names a function, if one that @least_threads run explains most of @stake_s. */
static char *uneven_function(struct search *search, const bool *useful, double stake_s,
			     double least_threads)
{
	const struct table_row *worst = NULL;
	double worst_s = stake_s / 2;
	ARRAY_EACH(row, &search->report->table.rows) {
		double excess_s = table_value(row, search->variant, COLUMN_MAX_TIME) -
				  table_value(row, search->variant, COLUMN_CPU) /
					  measure(search, MEASURE_LANES);
		if (useful[row->number] &&
		    table_value(row, search->variant, COLUMN_THREADS) >= least_threads &&
		    excess_s > worst_s) {
			worst = row;
			worst_s = excess_s;
		}
	}
	search->row = worst;
	AUTO_FREE char *name = worst ? finding_name_of(worst) : NULL;
	return name ? xformat(", and %s is the most uneven function", name) : xstrdup("");
}

static void find_waiting(struct search *search, const bool *useful)
{
	const struct table *table = &search->report->table;
	double whole_s = measure(search, MEASURE_ELAPSED),
	       ranks = (double)table_summary(table, search->variant)->ranks;
	// Serial functions are uneven too, and have a finding of their own.
	double least_threads = measure(search, MEASURE_LANES) > ranks ? ranks + 1 : 1;
	AUTO_FREE char *place = where(search);

	double mean_s = measure(search, MEASURE_MEAN_RANK_WORK),
	       most_s = measure(search, MEASURE_MAX_RANK_WORK);
	if (is_clear(search, most_s - mean_s, path_error_s(search, mean_s, whole_s))) {
		const struct variant *variant = &table->variants->items[search->variant];
		const char *rank = search->report->run_metrics[variant->first_run].busiest_rank;
		EACH_RUN(run, table->variants, search->variant)
			if (compare_optional(search->report->run_metrics[run].busiest_rank, rank) !=
			    0)
				rank = "the busiest";
		AUTO_FREE char *function =
			uneven_function(search, useful, most_s - mean_s, least_threads);
		tell(search, "uneven_ranks", "ranks", most_s - mean_s,
		     "Ranks are unevenly loaded%s: %s works for %.2f s against a mean of %.2f s%s.",
		     place, rank, most_s, mean_s, function);
	}

	double wait_s = measure(search, MEASURE_REGION_WAIT);
	if (is_clear(search, wait_s,
		     path_error_s(search, measure(search, MEASURE_MEAN_USEFUL), whole_s))) {
		AUTO_FREE char *function = uneven_function(search, useful, wait_s, least_threads);
		tell(search, "uneven_regions", "regions", wait_s,
		     "Parallel regions are unevenly loaded%s: the mean thread works %.2f s less "
		     "than its rank's busiest%s.",
		     place, wait_s, function);
	}

	// With too few cores, MPI's waiting is for those. While one rank has no CPU, the others
	// wait for it in MPI, and they take turns at that.
	double mpi_s = measure(search, MEASURE_LEAST_MPI),
	       own_s = mpi_s - 2 * measure(search, MEASURE_MAX_WAIT);
	const struct binding *binding =
		&search->report->run_metrics[table->variants->items[search->variant].first_run]
			 .binding;
	bool shares = binding->sharing && !binding->shares_only_cores;
	if (!shares && is_clear(search, own_s / 2, path_error_s(search, mpi_s, whole_s) / 2))
		tell(search, "mpi", "mpi", mpi_s,
		     "Every rank spends at least %.2f s in MPI%s; the mpi view shows the calls.",
		     mpi_s, place);
}

static void find_costly_libraries(struct search *search)
{
	static const char *const words[CATEGORIES] = {[CATEGORY_MATH] = "maths libraries",
						      [CATEGORY_MEMORY] =
							      "allocating and copying memory",
						      [CATEGORY_IO] = "input and output",
						      [CATEGORY_SYSTEM] = "the system"};
	const double least_ratio = 1.5;
	const struct table *table = &search->report->table;
	const struct change *wall = &table->outcomes[search->variant].wall_change;
	if (!table_difference_holds(table, search->variant) ||
	    !table_summary(table, search->variant)->path_ns ||
	    !table_summary(table, table->baseline)->path_ns)
		return;
	uint32_t slow = wall->delta > 0 ? search->variant : table->baseline,
		 quick = wall->delta > 0 ? table->baseline : search->variant;
	for (int category = 0; category < CATEGORIES; category++) {
		double more_s = report_category_s(search->report, slow, category),
		       less_s = report_category_s(search->report, quick, category);
		double error_s = path_error_s(search, more_s + less_s, INFINITY) /
				 sqrt((double)table_summary(table, slow)->width);
		if (words[category] && more_s >= least_ratio * less_s &&
		    is_clear(search, more_s - less_s, error_s))
			tell(search, "costly_library", words[category], more_s - less_s,
			     "%s spends %.2f s in %s, against %.2f s for %s.",
			     table->variants->items[slow].name, more_s, words[category], less_s,
			     table->variants->items[quick].name);
	}
}

static int compare_findings(const void *a, const void *b)
{
	const struct finding *left = a, *right = b;
	return left->stake_s != right->stake_s ? ORDER(right->stake_s, left->stake_s)
					       : strcmp(left->text, right->text);
}

/**
 * What explains a difference keeps its place, though its stake is smaller than that of advice.
 * Advice that the best of several variants does not need is minor already.
 */
static void mark_minor(finding_list *findings)
{
	const uint32_t most_differences = 2;
	uint32_t differences = 0;
	ARRAY_EACH(finding, findings)
		differences += finding->explains_difference && differences < most_differences;
	uint32_t others = MAJOR_FINDINGS - differences;
	ARRAY_EACH(finding, findings) {
		uint32_t *room =
			finding->explains_difference && differences ? &differences : &others;
		finding->is_minor |= !*room;
		*room -= !finding->is_minor;
	}
}

void findings_add(struct report *report)
{
	finding_list_fini(&report->findings);
	const struct table *table = &report->table;
	struct search search = {report, .findings = &report->findings};
	for (; search.variant < table->variants->count; search.variant++) {
		// Nothing is to be learnt from tuning a program whose answer is wrong.
		if (!table_summary(table, search.variant)->path_ns ||
		    (table->variants->items[search.variant].wrong_answer &&
		     table->variants->count > 1))
			continue;
		const bool *useful =
			report->run_metrics[table->variants->items[search.variant].first_run]
				.is_useful;
		find_serial_code(&search, useful);
		find_waiting(&search, useful);
		find_costly_libraries(&search);
	}
	interner_fini(&search.topics);
	loops_find(report, &report->findings);
	work_find(table, &report->loops, &report->findings);
	advice_find(report, &report->findings);
	timeline_find(report, &report->findings);
	waits_find(report, &report->findings);

	ARRAY_SORT(&report->findings, compare_findings);
	while (report->findings.count > MAX_FINDINGS)
		finding_fini(&report->findings.items[--report->findings.count]);
	mark_minor(&report->findings);
}
