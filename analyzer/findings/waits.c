#include "findings/waits.h"

#include <math.h>

// MPI_Init alone sleeps for a few tenths of a second.
#define LEAST_UNNAMED_WITH_MPI_S 0.6

// A function's waits explain a difference if they are this share of it.
#define LEAST_EXPLAINED_SHARE 0.3

void find_unnamed_waits(struct search *search)
{
	const struct measures *measures = search->measures;
	const struct table *table = search->table;
	uint32_t variant = search->variant;
	double blocked_s = waits_blocked_s(table, variant);
	if (measures->waits.is_recorded[variant] || isnan(blocked_s))
		return;
	// The thread that is blocked least counts, since the others may only be waiting for that
	// one.
	double stake_s =
		fmin(blocked_s, table->outcomes[variant].wall_s -
					measures_mean(measures, variant, MEASURE_MAX_BUSY));
	bool has_mpi = measures_category_s(measures, variant, CATEGORY_MPI) > 0 ||
		       table_summary(table, variant)->ranks > 1;
	if (!search_is_clear(search, variant, stake_s, 0) ||
	    (has_mpi && stake_s < LEAST_UNNAMED_WITH_MPI_S))
		return;
	char *remedy = xstrdup("Record with --waits to see where.");
	char *text = xformat("Threads are blocked for %.2f s, %.0f%% of %s. %s", blocked_s,
			     search_wall_pct(search, blocked_s), search_name_or(search, "the run"),
			     remedy);
	search_offer(search, NULL,
		     (struct finding){.stake_s = stake_s,
				      .text = text,
				      .remedy.text = remedy,
				      .variant = search_name(search, variant)});
}

void find_wait_differences(struct search *search)
{
	const struct waits *waits = &search->measures->waits;
	uint32_t variant = search->variant, base = search_baseline(search);
	if (!waits->is_recorded[variant] || !waits->is_recorded[base])
		return;
	ARRAY_EACH(row, &waits->rows) {
		double delta_s = row->cells[variant].blocked_s - row->cells[base].blocked_s;
		double share = delta_s / search->table->outcomes[variant].wall_change.delta;
		if (!row->is_named || !(share >= LEAST_EXPLAINED_SHARE) ||
		    !search_is_clear(search, variant, fabs(delta_s), 0))
			continue;
		struct variant_pair pair = search_pair(search, delta_s, 0);
		const struct wait_cell *slow = &row->cells[pair.slow],
				       *fast = &row->cells[pair.fast];
		AUTO_FREE char *name = finding_name(row->label);
		char *text = xformat("%s is blocked in %s for %.2f s in %s, against %.2f s in %s.",
				     name, slow->calls.items->name, slow->blocked_s,
				     search_name(search, pair.slow), fast->blocked_s,
				     search_name(search, pair.fast));
		search_offer_in(search, row, row->function,
				(struct finding){.stake_s = fabs(delta_s),
						 .text = text,
						 .variant = search_name(search, pair.slow)});
	}
}

void find_long_waits(struct search *search)
{
	ARRAY_EACH(row, &search->measures->waits.rows) {
		const struct wait_cell *cell = &row->cells[search->variant];
		// Sleep in a runtime is the effect of uneven work, which has findings of its own.
		if (!row->is_named || row->is_runtime ||
		    cell->blocked_s < search->kind->least.seconds ||
		    search_explanation(search, row))
			continue;
		// The variant that waits longest decides whether the wait is told at all.
		struct finding finding = {.stake_s = cell->blocked_s,
					  .variant = search_name(search, search->variant)};
		AUTO_FREE char *name = finding_name(row->label);
		if (search_is_clear(search, search->variant, cell->blocked_s, 0))
			finding.text = xformat(
				"%s is blocked for %.2f s, %.0f%% of %s, %sin %s.", name,
				cell->blocked_s, search_wall_pct(search, cell->blocked_s),
				search_name_or(search, "the run"),
				cell->calls.items->seconds < 0.9 * cell->blocked_s ? "chiefly "
										   : "",
				cell->calls.items->name);
		search_offer_in(search, row, row->function, finding);
	}
}
