// Making a table: matching the runs, filling the cells, ranking the variants, and adding the notes.
#pragma once

#include "compare/table.h"

/** Fill @table. @variants must outlive it. Call table_fini() whatever the result. */
struct error *table_init(struct table *table, const variant_list *variants, uint32_t baseline,
			 const struct match_options *options);

/** Fill @table with only Coverage and Time, which need no thread to be read. */
struct error *table_init_totals(struct table *table, const variant_list *variants);
