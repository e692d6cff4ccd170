#include "compare/table_build.h"

#include "base/text.h"
#include "compare/counters.h"
#include "compare/match/joins.h"
#include "compare/match/row_labels.h"
#include "compare/notes.h"
#include "compare/runs.h"
#include "compare/stats/ranking.h"
#include "compare/table_work.h"

#include <math.h>

static int compare_symbols(const void *a, const void *b)
{
	const struct cell_symbol *left = a, *right = b;
	return left->coverage_pct != right->coverage_pct
		       ? ORDER(right->coverage_pct, left->coverage_pct)
		       : strcmp(left->name, right->name);
}

static void list_symbols(struct table *table, uint32_t index, uint32_t run, struct map *listed)
{
	const struct profile *profile = &table->variants->runs.items[run].profile;
	double pct_per_ns =
		table->variants->runs.items[run].imported
			? 1e-9
			: 100 / profile_total_ns(profile) / table->variants->items[index].runs;
	for (uint32_t i = 0; i < profile->frames.count; i++) {
		const struct placement *placement = &table->match.placements[run][i];
		if (placement->row == NONE)
			continue;
		// Inlined time is listed under the symbol that holds its code.
		struct cell *cell = &table->rows.items[placement->row].cells[index];
		const char *name = profile_outermost(profile, i)->name;
		uint32_t *at =
			map_at(listed, map_pair(placement->row,
						interner_number(&table->match.strings, name)));
		if (*at == NONE)
			*at = ARRAY_PUSH(&cell->symbols, (struct cell_symbol){name, 0, 0});
		cell->symbols.items[*at].reasons |= placement->reasons;
		cell->symbols.items[*at].coverage_pct +=
			(double)profile->frames.items[i].self_ns * pct_per_ns;
	}
}

static void list_variant_symbols(struct table *table, uint32_t index)
{
	AUTO_MAP struct map listed = {0};
	EACH_RUN(run, table->variants, index)
		list_symbols(table, index, run, &listed);
	ARRAY_EACH(row, &table->rows)
		ARRAY_SORT(&row->cells[index].symbols, compare_symbols);
}

static int compare_rows(const void *a, const void *b)
{
	const struct table_row *left = a, *right = b;
	int order = ORDER(right->coverage_sum_pct, left->coverage_sum_pct);
	if (!order)
		order = strcmp(left->id.name, right->id.name);
	if (!order)
		order = strcmp(left->id.module, right->id.module);
	return order ? order : strcmp(left->id.key, right->id.key);
}

static void sum_up(struct table *table)
{
	double binary_pct = 0, matched_pct = 0, own_pct = 0, matched_own_pct = 0;
	for (uint32_t variant = 0; variant < table->variants->count; variant++)
		table->outcomes[variant].time_sum_s = NAN;
	ARRAY_EACH(row, &table->rows) {
		bool everywhere = table_row_is_shared(table, row);
		double units = 0; // whole numbers, so that the sum is the same in any order
		for (uint32_t variant = 0; variant < table->variants->count; variant++) {
			units += round(fmax(table_value(row, variant, COLUMN_COVERAGE), 0) * 1e9);
			double *sum_s = &table->outcomes[variant].time_sum_s,
			       time_s = table_value(row, variant, COLUMN_TIME);
			if (!isnan(time_s))
				*sum_s = fmax(*sum_s, 0) + time_s;
			for (int column = 0; column < FIXED_COLUMNS; column++)
				table->has_column[column] |=
					!isnan(table_value(row, variant, column));
		}
		row->coverage_sum_pct = units / 1e9;
		if (strcmp(row->id.module, NAME_BINARY) == 0) {
			binary_pct += row->coverage_sum_pct;
			matched_pct += everywhere ? row->coverage_sum_pct : 0;
		}
		if (row->id.is_own) {
			own_pct += row->coverage_sum_pct;
			matched_own_pct += everywhere ? row->coverage_sum_pct : 0;
		}
	}
	table->matched_own_pct = own_pct > 0 ? 100 * (matched_own_pct / own_pct) : NAN;
	table->matched_pct = binary_pct > 0 ? 100 * (matched_pct / binary_pct) : NAN;
}

static void label_rows(struct table *table)
{
	AUTO_FREE const char **labels = match_labels(&table->match, table->match.timed_rows);
	ARRAY_EACH(row, &table->rows)
		row->label = labels[row->number];
	table->path_labels = match_labels(&table->match, table->match.rows.count);
}

static struct error *build(struct table *table, const variant_list *variants, uint32_t baseline,
			   const struct match_options *options, bool totals_only)
{
	uint32_t runs = variants->runs.count;
	*table = (struct table){.variants = variants,
				.baseline = baseline,
				.outcomes = xcalloc(variants->count, sizeof(struct outcome))};
	AUTO_FREE struct match_input *inputs = xcalloc(runs, sizeof *inputs);
	for (uint32_t i = 0; i < runs; i++) {
		const struct run *run = &variants->runs.items[i];
		inputs[i] = (struct match_input){&run->profile, run->imported ? run->path : NULL};
	}
	match_init(&table->match, inputs, runs, options);
	TRY(joins_apply(&table->match, inputs, options, &variants->joins));
	for (uint32_t row = 0; row < table->match.timed_rows; row++)
		ARRAY_PUSH(
			&table->rows,
			(struct table_row){.id = table->match.rows.items[row],
					   .cells = xcalloc(variants->count, sizeof(struct cell)),
					   .run_cells = xcalloc(runs, sizeof(struct cell)),
					   .number = table->rows.count});

	TRY(runs_fill(table, totals_only));
	counters_fill(table);
	runs_average(table);
	counters_derive(table);
	work_fill(table);
	for (uint32_t i = 0; i < variants->count; i++)
		list_variant_symbols(table, i);
	sum_up(table);
	label_rows(table);
	ARRAY_SORT(&table->rows, compare_rows);
	ranking_compute(table);
	notes_add(table, options);
	return NULL;
}

struct error *table_init(struct table *table, const variant_list *variants, uint32_t baseline,
			 const struct match_options *options)
{
	return build(table, variants, baseline, options, false);
}

struct error *table_init_totals(struct table *table, const variant_list *variants)
{
	return build(table, variants, variants_default_baseline(variants),
		     &(struct match_options){.mode = MATCH_SOURCE, .inlining = INLINE_AUTO}, true);
}
