#include "table/table.h"

#include "base/tally.h"
#include "base/text.h"
#include "table/counters.h"
#include "table/notes.h"

#include <math.h>
#include <regex.h>

struct thread_merge {
	const struct placement *placements;
	struct spread *spreads; // by row
	struct tally rows;      // of the thread in hand
	double total_s;
};

/** Merge within the thread first: the statistics are over threads, not over symbols. */
static void merge_thread(const weight_list *weights, bool sampled, void *argument)
{
	struct thread_merge *merge = argument;
	uint64_t thread_ns = 0;
	ARRAY_EACH(weight, weights) {
		uint32_t row = merge->placements[weight->frame].row;
		if (row == NONE)
			continue;
		tally_add(&merge->rows, row, weight->weight_ns);
		thread_ns += weight->weight_ns;
	}
	double pct_per_ns = 100 / (double)thread_ns;
	ARRAY_EACH(row, &merge->rows.touched) {
		double row_ns = (double)(int64_t)merge->rows.sums[*row];
		spread_add(&merge->spreads[*row], row_ns * 1e-9, row_ns * pct_per_ns, sampled);
	}
	tally_clear(&merge->rows);
	merge->total_s += (double)thread_ns * 1e-9;
}

/** All the time as that of one thread, which gives the right totals and no statistics. */
static void merge_totals(const struct profile *profile, struct thread_merge *merge)
{
	AUTO_ARRAY weight_list weights = {0};
	for (uint32_t frame = 0; frame < profile->frames.count; frame++)
		ARRAY_PUSH(&weights,
			   (struct frame_weight){frame, profile->frames.items[frame].self_ns});
	merge_thread(&weights, false, merge);
}

static struct error *merge_threads(const struct variant *variant, struct thread_merge *merge)
{
	AUTO_PROFILE_READER struct profile_reader reader;
	TRY(profile_reader_init(&reader, variant->path));
	return profile_reader_each_thread(&reader, &variant->profile, merge_thread, merge);
}

static struct error *fill_recorded(struct table *table, uint32_t index, bool totals_only)
{
	const struct variant *variant = &table->variants->items[index];
	AUTO_FREE struct spread *spreads = xcalloc(table->rows.count, sizeof *spreads);
	struct thread_merge merge = {table->match.placements[index], spreads,
				     tally_new(table->rows.count), 0};
	struct error *error = totals_only ? NULL : merge_threads(variant, &merge);
	if (totals_only)
		merge_totals(&variant->profile, &merge);
	tally_fini(&merge.rows);
	for (uint32_t row = 0; row < table->rows.count; row++)
		cell_from_spread(&table->rows.items[row].cells[index], &spreads[row], merge.total_s,
				 (double)variant->profile.summary.width);
	return error;
}

static void fill_imported(struct table *table, uint32_t index)
{
	const struct variant *variant = &table->variants->items[index];
	for (uint32_t line = 0; line < variant->lines.count; line++)
		cell_add_imported(
			&table->rows.items[table->match.placements[index][line].row].cells[index],
			variant->lines.items[line].values);
}

static struct error *fill_all(struct table *table, bool totals_only)
{
	const uint64_t worth_threads = 10000;
	const variant_list *variants = table->variants;
	uint64_t threads = 0;
	ARRAY_EACH(variant, variants)
		threads += variant->profile.summary.threads;

	AUTO_FREE struct error **errors = xcalloc(variants->count, sizeof(struct error *));
#pragma omp parallel for schedule(dynamic) if (threads > worth_threads && variants->count > 1)
	for (uint32_t i = 0; i < variants->count; i++) {
		if (variants->items[i].imported)
			fill_imported(table, i);
		else
			errors[i] = fill_recorded(table, i, totals_only);
	}
	struct error *first = NULL;
	for (uint32_t i = variants->count; i--;) {
		if (errors[i]) {
			error_free(first);
			first = errors[i];
		}
	}
	return first;
}

static int compare_symbols(const void *a, const void *b)
{
	const struct cell_symbol *left = a, *right = b;
	return left->coverage_pct != right->coverage_pct
		       ? ORDER(right->coverage_pct, left->coverage_pct)
		       : strcmp(left->name, right->name);
}

static void list_symbols(struct table *table, uint32_t index)
{
	const struct variant *variant = &table->variants->items[index];
	const struct profile *profile = &variant->profile;
	double total = 0;
	ARRAY_EACH(frame, &profile->frames)
		total += (double)frame->self_ns;
	AUTO_MAP struct map listed = {0};
	for (uint32_t i = 0; i < profile->frames.count; i++) {
		const struct placement *placement = &table->match.placements[index][i];
		if (placement->row == NONE)
			continue;
		// Inlined time is listed under the symbol that holds its code.
		const struct profile_frame *host = &profile->frames.items[i];
		while (host->outer != NONE)
			host = &profile->frames.items[host->outer];
		struct cell *cell = &table->rows.items[placement->row].cells[index];
		const char *name = profile->functions.items[host->function].name;
		uint32_t *at =
			map_at(&listed, map_pair(placement->row,
						 interner_number(&table->match.strings, name)));
		if (*at == NONE)
			*at = ARRAY_PUSH(&cell->symbols, (struct cell_symbol){name, 0, 0});
		cell->symbols.items[*at].reasons |= placement->reasons;
		cell->symbols.items[*at].coverage_pct += (double)profile->frames.items[i].self_ns *
							 (variant->imported ? 1e-9 : 100 / total);
	}
	ARRAY_EACH(row, &table->rows)
		ARRAY_SORT(&row->cells[index].symbols, compare_symbols);
}

double table_value(const struct table_row *row, uint32_t variant, uint32_t column)
{
	const struct cell *cell = &row->cells[variant];
	return !cell->present     ? NAN
	       : column < METRICS ? cell->values[column]
				  : cell->counts[column - METRICS];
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
	double binary_pct = 0, matched_pct = 0;
	ARRAY_EACH(row, &table->rows) {
		bool everywhere = true;
		double units = 0; // whole numbers, so that the sum is the same in any order
		for (uint32_t variant = 0; variant < table->variants->count; variant++) {
			everywhere &= row->cells[variant].present;
			units += round(fmax(table_value(row, variant, METRIC_COVERAGE), 0) * 1e9);
			table->time_sum_s[variant] +=
				fmax(table_value(row, variant, METRIC_TIME), 0);
			for (int metric = 0; metric < METRICS; metric++)
				table->has_metric[metric] |=
					!isnan(table_value(row, variant, metric));
		}
		row->coverage_sum_pct = units / 1e9;
		if (strcmp(row->id.module, NAME_BINARY) == 0) {
			binary_pct += row->coverage_sum_pct;
			matched_pct += everywhere ? row->coverage_sum_pct : 0;
		}
	}
	table->matched_pct = binary_pct > 0 ? 100 * (matched_pct / binary_pct) : NAN;
}

static void label_rows(struct table *table)
{
	struct interner *strings = &table->match.strings;
	AUTO_MAP struct map counts = {0};
	for (int pass = 0; pass < 2; pass++) {
		ARRAY_EACH(row, &table->rows) {
			uint32_t *count =
				map_at(&counts, map_pair(interner_number(strings, row->id.name),
							 interner_number(strings, row->id.module)));
			if (pass == 0)
				*count = *count == NONE ? 1 : *count + 1;
			row->label = pass == 1 && *count > 1 && row->id.file
					     ? intern_format(strings, "%s (%s)", row->id.name,
							     row->id.file)
					     : row->id.name;
		}
	}
}

static struct error *build(struct table *table, const variant_list *variants, uint32_t baseline,
			   const struct match_options *options, bool totals_only)
{
	uint32_t count = variants->count;
	*table = (struct table){
		.variants = variants,
		.baseline = baseline,
		.time_sum_s = xcalloc(count, sizeof(double)),
		.hidden_coverage_pct = xcalloc(count, sizeof(double)),
	};
	AUTO_FREE struct match_input *inputs = xcalloc(count, sizeof *inputs);
	for (uint32_t i = 0; i < count; i++)
		inputs[i] = (struct match_input){
			&variants->items[i].profile,
			variants->items[i].imported ? variants->items[i].path : NULL};
	match_init(&table->match, inputs, count, options);
	ARRAY_EACH(id, &table->match.rows)
		ARRAY_PUSH(&table->rows,
			   (struct table_row){.id = *id,
					      .cells = xcalloc(count, sizeof(struct cell))});

	TRY(fill_all(table, totals_only));
	counters_fill(table);
	for (uint32_t i = 0; i < count; i++)
		list_symbols(table, i);
	sum_up(table);
	label_rows(table);
	ARRAY_SORT(&table->rows, compare_rows);
	table->shown = table->rows.count;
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
	return build(table, variants, 0, &(struct match_options){MATCH_SOURCE, INLINE_AUTO}, true);
}

void table_fini(struct table *table)
{
	ARRAY_EACH(row, &table->rows) {
		for (uint32_t variant = 0; variant < table->variants->count; variant++) {
			free(row->cells[variant].symbols.items);
			free(row->cells[variant].counts);
		}
		free(row->cells);
	}
	free(table->rows.items);
	free(table->time_sum_s);
	free(table->counters.items);
	free(table->hidden_coverage_pct);
	string_list_fini(&table->warnings);
	match_fini(&table->match);
}

static bool is_wanted(const struct table *table, const struct table_row *row,
		      const struct selection *selection, const regex_t *filter)
{
	bool large = selection->min_coverage_pct <= 0;
	for (uint32_t variant = 0; variant < table->variants->count; variant++)
		large |= table_value(row, variant, METRIC_COVERAGE) >= selection->min_coverage_pct;
	return large && (!selection->filter || regexec(filter, row->id.name, 0, NULL, 0) == 0 ||
			 regexec(filter, row->id.module, 0, NULL, 0) == 0);
}

struct error *table_select(struct table *table, const struct selection *selection)
{
	regex_t filter;
	if (regcomp(&filter, selection->filter ? selection->filter : "",
		    REG_EXTENDED | REG_NOSUB) != 0)
		return error_new("the filter is not a regular expression");
	table->shown = 0;
	ARRAY_EACH(row, &table->rows) {
		if ((!selection->top || table->shown < selection->top) &&
		    is_wanted(table, row, selection, &filter)) {
			struct table_row wanted = *row;
			*row = table->rows.items[table->shown];
			table->rows.items[table->shown++] = wanted;
			continue;
		}
		for (uint32_t variant = 0; variant < table->variants->count; variant++)
			table->hidden_coverage_pct[variant] +=
				fmax(table_value(row, variant, METRIC_COVERAGE), 0);
	}
	regfree(&filter);
	return NULL;
}

double table_wall_s(const struct table *table, uint32_t index)
{
	const struct variant *variant = &table->variants->items[index];
	return variant->imported ? NAN : (double)variant->profile.summary.wall_ns / 1e9;
}

double table_idle_s(const struct table *table, uint32_t variant)
{
	return table_wall_s(table, variant) - table->time_sum_s[variant];
}

static struct change change_between(double base_s, double new_s)
{
	if (isnan(base_s) || isnan(new_s))
		return (struct change){0};
	return (struct change){true, new_s - base_s,
			       base_s > 0 ? 100 * (new_s - base_s) / base_s : NAN};
}

struct change table_row_change(const struct table *table, const struct table_row *row,
			       uint32_t variant)
{
	const struct cell *base = &row->cells[table->baseline];
	return variant == table->baseline
		       ? (struct change){0}
		       : change_between(base->present ? base->values[METRIC_TIME] : 0,
					table_value(row, variant, METRIC_TIME));
}

struct change table_wall_change(const struct table *table, uint32_t variant)
{
	return variant == table->baseline ? (struct change){0}
					  : change_between(table_wall_s(table, table->baseline),
							   table_wall_s(table, variant));
}
