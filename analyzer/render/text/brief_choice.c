#include "render/text/brief_choice.h"

#include "profile/sampling_error.h"

#include <math.h>

#define LEAST_ROW_PCT 1.0

// In a flat profile, smaller rows are shown too, until the table holds this much of the time.
#define LEAST_SHOWN_PCT 50.0

// The hot rows are those that hold HOT_ROWS_PCT together, and any with HOT_ROW_PCT by itself. They
// reach down to the first HOT_OWN_ROWS of the user's code, whatever the runtimes and the kernel
// take.
#define HOT_ROWS_PCT 75.0
#define HOT_ROW_PCT 5.0
#define HOT_OWN_ROWS 3
#define MOST_HOT_ROWS 10

// A time of n samples is uncertain by 1/sqrt(n) of itself. A change needs fewer where a test says
// whether it may be noise, and fewest where it is known not to be.
#define SAMPLES_FOR_UNTESTED_CHANGE 50
#define SAMPLES_FOR_TESTED_CHANGE 25
#define HANDFUL_OF_SAMPLES 10

index_list brief_order_variants(const struct table *table)
{
	uint32_t count = table->variants->count;
	index_list order = {0};
	AUTO_FREE bool *is_listed = xcalloc(count, sizeof *is_listed);
	for (int with_faulty = 0; with_faulty < 2; with_faulty++) {
		for (uint32_t position = 0; position < count; position++) {
			uint32_t variant = table->ranking[position];
			if (!with_faulty && variant_is_faulty(&table->variants->items[variant]))
				continue;
			const uint32_t pair[] = {table->outcomes[variant].baseline, variant};
			for (size_t i = 0; i < COUNT_OF(pair); i++) {
				if (!is_listed[pair[i]])
					ARRAY_PUSH(&order, pair[i]);
				is_listed[pair[i]] = true;
			}
		}
	}
	return order;
}

struct coverage {
	double mean_pct;
	double largest_pct;
};

static struct coverage coverage_of(const struct view_row *row, const index_list *shown)
{
	struct coverage coverage = {0};
	ARRAY_EACH(variant, shown) {
		double pct = fmax(view_value(row, *variant, COLUMN_COVERAGE).number, 0);
		coverage.mean_pct += pct / shown->count;
		coverage.largest_pct = fmax(coverage.largest_pct, pct);
	}
	return coverage;
}

static int compare_rows(const void *a, const void *b, void *shown)
{
	const struct view_row *left = *(const struct view_row *const *)a,
			      *right = *(const struct view_row *const *)b;
	int order = ORDER(coverage_of(right, shown).mean_pct, coverage_of(left, shown).mean_pct);
	return order ? order : ORDER(left, right);
}

brief_rows brief_choose_rows(const struct view *view, const index_list *shown, bool with_small)
{
	brief_rows rows = {0};
	ARRAY_EACH(row, &view->rows)
		ARRAY_PUSH(&rows, row);
	if (rows.count)
		qsort_r((void *)rows.items, rows.count, sizeof(const struct view_row *),
			compare_rows, (void *)shown);
	uint32_t kept = 0;
	double shown_pct = 0;
	ARRAY_EACH(row, &rows) {
		struct coverage coverage = coverage_of(*row, shown);
		if (coverage.largest_pct >= LEAST_ROW_PCT ||
		    (coverage.largest_pct > 0 && (with_small || shown_pct < LEAST_SHOWN_PCT))) {
			rows.items[kept++] = *row;
			shown_pct += coverage.mean_pct;
		}
	}
	rows.count = kept;
	return rows;
}

uint32_t brief_count_hot_rows(const brief_rows *rows, const index_list *shown)
{
	uint32_t count = 0, own_rows = 0;
	double sum_pct = 0;
	for (uint32_t i = 0; i < rows->count && i < MOST_HOT_ROWS; i++) {
		double pct = coverage_of(rows->items[i], shown).mean_pct;
		bool is_first_own =
			rows->items[i]->function->id.is_own && own_rows++ < HOT_OWN_ROWS;
		if (sum_pct < HOT_ROWS_PCT || pct >= HOT_ROW_PCT || is_first_own)
			count = i + 1;
		sum_pct += pct;
	}
	return count;
}

static bool is_reason(const struct outcome *outcome, const struct view_row *row)
{
	ARRAY_EACH(reason, &outcome->reasons)
		if (reason->label == row->function->label)
			return true;
	return false;
}

void brief_cut_rows(brief_rows *rows, uint32_t most, const struct table *table,
		    const index_list *shown)
{
	const struct outcome *rival = &table->outcomes[shown->items[shown->count > 1]];
	uint32_t reasons = 0, kept = 0;
	ARRAY_EACH(row, rows)
		reasons += is_reason(rival, *row);
	ARRAY_EACH(row, rows) {
		bool explains = is_reason(rival, *row);
		reasons -= explains;
		if (explains || !kept || kept + reasons < most)
			rows->items[kept++] = *row;
	}
	rows->count = kept;
}

/** How many equal samples @row's time is worth, in all runs of @variant. A table does not say. */
static double samples_of(const struct table *table, const struct table_row *row, uint32_t variant)
{
	const struct run *run = variant_run(table->variants, variant);
	if (run->imported)
		return INFINITY;
	double cpu_s = table_value(row, variant, COLUMN_CPU);
	if (!(cpu_s > 0))
		return 0;
	double variance =
		sampling_variance(profile_flat_period(&run->profile), cpu_s,
				  100 * cpu_s / table_value(row, variant, COLUMN_COVERAGE));
	return variance > 0 ? table->variants->items[variant].runs * cpu_s * cpu_s / variance : 0;
}

bool brief_change_is_sound(const struct table *table, const struct table_row *row, uint32_t variant)
{
	const struct change *change = &row->cells[variant].change;
	// A percentage is no surer than the baseline's time. A new row has only its own.
	uint32_t judged = isnan(change->pct) ? variant : table->outcomes[variant].baseline;
	return samples_of(table, row, judged) >= (change_is_clear(change) ? HANDFUL_OF_SAMPLES
						  : change->verdict == VERDICT_UNTESTED
							  ? SAMPLES_FOR_UNTESTED_CHANGE
							  : SAMPLES_FOR_TESTED_CHANGE);
}

bool brief_rate_is_sound(const struct table *table, const struct table_row *row, uint32_t variant)
{
	return samples_of(table, row, variant) >= HANDFUL_OF_SAMPLES;
}
