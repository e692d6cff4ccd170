// The columns of counted work, which the views of functions and of loops share.
#pragma once

#include "measures/limit.h"
#include "views/view.h"

enum {
	WORK_GFLOPS,
	WORK_GB_PER_S,
	WORK_INTENSITY,
	WORK_ROOF,
	WORK_LIMIT,
	WORK_BOUND,
	WORK_FLOPS,
	WORK_LOADED,
	WORK_STORED,
	WORK_INSTRUCTIONS,
	WORK_REASON,
	WORK_COLUMNS,
};

/**
 * Give @view, which has no rows yet, these columns after its own. People are shown only those that
 * some variant of @table can fill. Returns the index of the first.
 */
uint32_t work_columns_add(struct view *view, const struct table *table);

/** Fill those columns, which start at @values. */
void work_columns_fill(struct view_value *values, const struct table *table, uint32_t variant,
		       const struct work *work, double time_s);

/** Explain the columns, which start at @first, once @view has its rows. */
void work_columns_note(struct view *view, uint32_t first, const struct table *table);
