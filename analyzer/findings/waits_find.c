// Findings on blocked time.

#include "base/text.h"
#include "findings/findings.h"
#include "names/shorten.h"

#include <math.h>

#define LEAST_S 0.2
#define LEAST_NAMED_SHARE 0.1 // of the wall time

// Without --waits, nothing tells a slow file from the sleep of MPI_Init, or of an idle team.
#define LEAST_UNNAMED_SHARE 0.25
#define LEAST_UNNAMED_WITH_MPI_S 0.6

#define LEAST_EXPLAINED_SHARE 0.3
#define NAME_COLUMNS 60

static char *name_of(const struct wait_row *row)
{
	AUTO_FREE char *safe = printable(row->label);
	return shorten_name(safe, NAME_COLUMNS);
}

static void add(finding_list *findings, const struct wait_row *row, struct finding finding)
{
	if (row->function)
		finding_add_place(&finding,
				  (struct finding_place){NULL, row->function, finding.stake_s});
	ARRAY_PUSH(findings, finding);
}

/** The blocked time of the thread that has least, since others may only be waiting for that one. */
static double least_blocked_s(const struct report *report, uint32_t variant)
{
	double busiest_s = report_measure(report, variant, MEASURE_MAX_BUSY);
	double blocked_s = waits_blocked_s(&report->table, variant);
	return isnan(blocked_s)
		       ? NAN
		       : fmin(blocked_s, report->table.outcomes[variant].wall_s - busiest_s);
}

static void find_unnamed(const struct report *report, finding_list *findings)
{
	const struct table *table = &report->table;
	uint32_t worst = NONE;
	double worst_s = LEAST_S;
	for (uint32_t variant = 0; variant < table->variants->count; variant++) {
		double blocked_s = least_blocked_s(report, variant);
		bool has_mpi = report_category_s(report, variant, CATEGORY_MPI) > 0 ||
			       table_summary(table, variant)->ranks > 1;
		if (!report->waits.is_recorded[variant] && blocked_s >= worst_s &&
		    blocked_s >= LEAST_UNNAMED_SHARE * table->outcomes[variant].wall_s &&
		    (!has_mpi || blocked_s >= LEAST_UNNAMED_WITH_MPI_S)) {
			worst = variant;
			worst_s = blocked_s;
		}
	}
	if (worst == NONE)
		return;
	const char *name = table->variants->items[worst].name;
	double blocked_s = waits_blocked_s(table, worst);
	char *remedy = xstrdup("Record with --waits to see where.");
	ARRAY_PUSH(
		findings,
		(struct finding){worst_s,
				 xformat("Threads are blocked for %.2f s, %.0f%% of %s. %s",
					 blocked_s, 100 * blocked_s / table->outcomes[worst].wall_s,
					 table->variants->count > 1 ? name : "the run", remedy),
				 "blocked", .remedy = remedy, .variant = name});
}

/** Returns whether @row's waits explain much of the largest clear difference from the baseline. */
static bool find_difference(const struct report *report, const struct wait_row *row,
			    finding_list *findings)
{
	const struct table *table = &report->table;
	uint32_t base = table->baseline, rival = NONE;
	double most_s = LEAST_S / 2;
	for (uint32_t variant = 0; variant < table->variants->count; variant++) {
		double delta_s = row->cells[variant].blocked_s - row->cells[base].blocked_s;
		if (report->waits.is_recorded[variant] && report->waits.is_recorded[base] &&
		    table_difference_holds(table, variant) &&
		    delta_s / table->outcomes[variant].wall_change.delta >= LEAST_EXPLAINED_SHARE &&
		    fabs(delta_s) > most_s) {
			rival = variant;
			most_s = fabs(delta_s);
		}
	}
	if (rival == NONE)
		return false;
	bool loses = row->cells[rival].blocked_s > row->cells[base].blocked_s;
	uint32_t slow = loses ? rival : base, quick = loses ? base : rival;
	const struct variant *variants = table->variants->items;
	AUTO_FREE char *name = name_of(row);
	add(findings, row,
	    (struct finding){most_s,
			     xformat("%s is blocked in %s for %.2f s in %s, against %.2f s in %s.",
				     name, row->cells[slow].calls.items->name,
				     row->cells[slow].blocked_s, variants[slow].name,
				     row->cells[quick].blocked_s, variants[quick].name),
			     "wait_difference", .variant = variants[slow].name, .view = "waits",
			     .explains_difference = true});
	return true;
}

static void find_long_wait(const struct report *report, const struct wait_row *row,
			   finding_list *findings)
{
	const struct table *table = &report->table;
	uint32_t worst = 0;
	for (uint32_t variant = 1; variant < table->variants->count; variant++)
		worst = row->cells[variant].blocked_s > row->cells[worst].blocked_s ? variant
										    : worst;
	const struct wait_cell *cell = &row->cells[worst];
	double share = cell->blocked_s / table->outcomes[worst].wall_s;
	if (cell->blocked_s < LEAST_S || share < LEAST_NAMED_SHARE)
		return;
	AUTO_FREE char *name = name_of(row);
	const char *variant = table->variants->items[worst].name;
	add(findings, row,
	    (struct finding){
		    cell->blocked_s,
		    xformat("%s is blocked for %.2f s, %.0f%% of %s, %sin %s.", name,
			    cell->blocked_s, 100 * share,
			    table->variants->count > 1 ? variant : "the run",
			    cell->calls.items->seconds < 0.9 * cell->blocked_s ? "chiefly " : "",
			    cell->calls.items->name),
		    "wait", .variant = variant, .view = "waits"});
}

void waits_find(const struct report *report, finding_list *findings)
{
	find_unnamed(report, findings);
	// Sleep in a runtime is the effect of uneven work, which has findings of its own.
	ARRAY_EACH(row, &report->waits.rows)
		if (row->is_named && !find_difference(report, row, findings) && !row->is_runtime)
			find_long_wait(report, row, findings);
}
