// Which variants, rows and changes deserve a place on the first screen.
#pragma once

#include "render/render.h"

typedef ARRAY(const struct view_row *) brief_rows;

/** The variants, the most deserving first. None comes before its baseline. The caller frees it. */
index_list brief_order_variants(const struct table *table);

/**
 * The rows of the function table @view that matter to the variants @shown, the hottest first. Those
 * under 1% are left out unless @with_small. The caller frees the list.
 */
brief_rows brief_choose_rows(const struct view *view, const index_list *shown, bool with_small);

/** How many of @rows, from the first, a table needs if it is to show where the time goes. */
uint32_t brief_count_hot_rows(const brief_rows *rows, const index_list *shown);

/** Keep @most of @rows: those that explain the difference between the leaders, then the hottest. */
void brief_cut_rows(brief_rows *rows, uint32_t most, const struct table *table,
		    const index_list *shown);

/** Whether the change of @row in @variant rests on enough samples to be worth its digits. */
bool brief_change_is_sound(const struct table *table, const struct table_row *row,
			   uint32_t variant);

/** The same, of its GFLOP/s. */
bool brief_rate_is_sound(const struct table *table, const struct table_row *row, uint32_t variant);
