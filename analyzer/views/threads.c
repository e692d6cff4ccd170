// Each function's spread over threads, ranks and hosts, in a few numbers however many those are.

#include "measures/imbalance.h"
#include "views/views.h"

#include <math.h>

enum {
	MIN,
	MEAN,
	MAX,
	THREAD_RATIO,
	RANK_RATIO,
	HOST_RATIO,
	SLOWEST,
	SLOWEST_RANK,
	SLOWEST_HOST,
};

static const struct view_column columns[] = {
	{"min_s", "Min", UNIT_SECONDS},         {"mean_s", "Mean", UNIT_SECONDS},
	{"max_s", "Max", UNIT_SECONDS},         {"thread_imbalance", "Thread", UNIT_RATIO},
	{"rank_imbalance", "Rank", UNIT_RATIO}, {"host_imbalance", "Host", UNIT_RATIO},
	{"slowest", "Slowest", UNIT_TEXT},      {"slowest_rank", NULL, UNIT_COUNT},
	{"slowest_host", NULL, UNIT_TEXT},
};

static struct error *add_variant(struct view *view, const struct table *table, uint32_t variant)
{
	AUTO_FREE struct imbalance *imbalances = xcalloc(table->rows.count, sizeof *imbalances);
	TRY(imbalances_load(imbalances, &view->strings, table, variant));
	for (uint32_t index = 0; index < table->rows.count; index++) {
		const struct imbalance *own = &imbalances[table->rows.items[index].number];
		if (!own->slowest)
			continue;
		struct view_value *cell = view_cell(view, index, variant);
		cell[MIN].number = own->min_s;
		cell[MEAN].number = own->mean_s;
		cell[MAX].number = own->max_s;
		cell[THREAD_RATIO].number = own->max_s / own->mean_s;
		cell[RANK_RATIO].number = own->max_rank_s / own->mean_s;
		cell[HOST_RATIO].number = own->max_host_s / own->mean_s;
		cell[SLOWEST].text = own->slowest;
		cell[SLOWEST_RANK].number = own->slowest_rank == NONE ? NAN : own->slowest_rank;
		cell[SLOWEST_HOST].text = own->slowest_host;
	}
	return NULL;
}

struct error *threads_add(struct report *report)
{
	const struct table *table = &report->table;
	const variant_list *variants = table->variants;
	struct view *view = view_add(&report->views,
				     (struct view){.key = "threads",
						   .title = "Spread over threads",
						   .row_title = "Function",
						   .detail_key = "module",
						   .columns = columns,
						   .column_count = COUNT_OF(columns)},
				     variants->count);
	view_note(view, "From the flat samples. Min, Mean and Max are CPU seconds over all working "
			"threads. Thread, Rank and Host give the slowest of each over the mean, so "
			"1.00 is even.");
	ARRAY_EACH(row, &table->rows)
		view_add_row(view, (struct view_row){.name = row->label,
						     .detail = row->id.module,
						     .weight = table_largest_coverage(table, row)});
	for (uint32_t variant = 0; variant < variants->count; variant++) {
		if (variant_run(variants, variant)->imported) {
			view_note(view, "%s is a table, which has no threads.",
				  variants->items[variant].name);
			continue;
		}
		TRY(add_variant(view, table, variant));
	}
	return NULL;
}
