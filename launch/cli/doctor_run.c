#include "cli/doctor_run.h"

#include "base/text.h"
#include "compare/table.h"
#include "compare/table_build.h"
#include "compare/variants/load.h"
#include "job/variants.h"
#include "names/shorten.h"

#include <math.h>
#include <stdio.h>

#define MOST_ROWS 10
#define NAME_COLUMNS 60

struct error *doctor_check_run(const char *run)
{
	AUTO(variant_list_fini) variant_list variants = variant_list_new();
	TRY(variants_add(&variants, run));
	AUTO(table_fini) struct table table;
	TRY(table_init_totals(&table, &variants));
	if (table.outcomes[0].gflops_source != GFLOPS_COUNTERS ||
	    !variant_counted_run(&variants, 0))
		return error_advise(
			error_new("%s does not have operations from both counters and counting",
				  run),
			"Record it with --flops, and then give it to `crossprof count`.");
	puts("The counters' operations against the counted ones:");
	double all_measured = 0, all_counted = 0;
	uint32_t shown = 0;
	ARRAY_EACH(row, &table.rows) {
		const struct work *work = &row->cells[0].work;
		double measured =
			table_value(row, 0, COLUMN_GFLOPS) * table_value(row, 0, COLUMN_TIME) * 1e9;
		if (!work->is_counted || work->lacks_flops || !(work->flops > 0) || isnan(measured))
			continue;
		all_measured += measured;
		all_counted += work->flops;
		AUTO_FREE char *safe = printable(row->label);
		AUTO_FREE char *name = shorten_name(safe, NAME_COLUMNS);
		if (shown++ < MOST_ROWS)
			printf("%+8.1f%%  %s\n", 100 * (measured / work->flops - 1), name);
	}
	if (shown)
		printf("%+8.1f%%  in all\n", 100 * (all_measured / all_counted - 1));
	else
		puts("No row has both.");
	return NULL;
}
