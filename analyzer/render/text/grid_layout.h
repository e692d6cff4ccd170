// How a view is laid out for a terminal: variants side by side where there is room, else a line
// for each under its row. grid_layout.c works it out, and grid.c draws it.
#pragma once

#include "render/text/terminal.h"

/** A column on the screen. A change has one for each of its parts. */
struct grid_column {
	uint32_t column; // the view's
	enum grid_part {
		GRID_VALUE,
		GRID_CHANGE,
		GRID_INTERVAL,
		GRID_VERDICT,
	} part;
	size_t width;
};

/** Widths are in the terminal's columns. */
struct grid {
	const struct terminal *terminal;
	const struct table *table;
	const struct view *view;
	string_list labels;     // by variant
	string_list row_labels; // indented and shortened
	ARRAY(struct grid_column) columns;
	bool stacked;
	size_t name_room;     // what a label may take
	size_t name_width;    // what the widest does take
	size_t detail_width;  // 0 for none; when stacked, the most that a detail may take
	size_t variant_width; // of a variant's name, when stacked
	size_t stacked_room;  // for a variant's values then; columns that do not fit are dropped
	size_t first_gap;     // before the first variant's values, when side by side
	size_t gap;           // before each other's
};

/** Fill in the rest of a @grid that has its terminal, table and view. */
void grid_lay_out(struct grid *grid);

/** The text of a value, or with NULL for @row the column's title. The caller frees the printable
 * result. */
char *grid_text(const struct grid *grid, const struct grid_column *column,
		const struct view_row *row, uint32_t variant);

/** The columns that @row's detail takes when the grid is stacked. */
size_t grid_stacked_detail(const struct grid *grid, const struct view_row *row);

static inline const char *grid_label(const struct grid *grid, const struct view_row *row)
{
	return grid->row_labels.items[row - grid->view->rows.items];
}

/** Side by side, the baseline has no columns for a change. */
bool grid_shows(const struct grid *grid, const struct grid_column *column, uint32_t variant);

/** What stands before @variant's values, side by side. */
size_t grid_margin(const struct grid *grid, uint32_t variant);

/** What @variant's values take, each after a space. */
size_t grid_block_width(const struct grid *grid, uint32_t variant);
