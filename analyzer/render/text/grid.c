#include "render/text/grid.h"

#include "base/text.h"
#include "names/demangle.h"
#include "names/shorten.h"
#include "render/text/grid_layout.h"

#define MIN_TEXT_COLUMNS 12

/** Add @variant's values in @row, or with NULL for @row their titles. */
static void add_block(const struct grid *grid, const struct view_row *row, uint32_t variant,
		      size_t room)
{
	ARRAY_EACH(column, &grid->columns) {
		size_t width = column->width;
		bool is_text = grid->view->columns[column->column].unit == UNIT_TEXT;
		if (width >= room && is_text && room > MIN_TEXT_COLUMNS)
			width = room - 1;
		if (width >= room || !grid_shows(grid, column, variant))
			continue;
		room -= 1 + width;
		AUTO_FREE char *text = grid_text(grid, column, row, variant);
		size_t used = is_text ? width : smaller(width, text_columns(text));
		const char *colour =
			row && column->part != GRID_VALUE
				? terminal_change_colour(
					  grid->table,
					  render_change_of(row, variant, column->column), text)
				: NULL;
		terminal_spaces(grid->terminal, 1 + width - used);
		terminal_style(grid->terminal, colour ? colour : "");
		terminal_fitted(grid->terminal, text, used);
		terminal_style(grid->terminal, colour ? PLAIN : "");
	}
}

static void add_side_by_side(const struct grid *grid, const struct view_row *row)
{
	const struct view *view = grid->view;
	terminal_fitted(grid->terminal, row ? grid_label(grid, row) : view->row_title,
			grid->name_width);
	if (grid->detail_width) {
		const char *detail = row ? row->detail : view->detail_title;
		terminal_spaces(grid->terminal, GAP);
		terminal_fitted(grid->terminal, detail ? detail : "", grid->detail_width);
	}
	for (uint32_t variant = 0; variant < view->variants; variant++) {
		terminal_spaces(grid->terminal, grid_margin(grid, variant));
		add_block(grid, row, variant, SIZE_MAX);
	}
}

static void add_stacked(const struct grid *grid, const struct view_row *row)
{
	const struct terminal *terminal = grid->terminal;
	const char *detail = row->detail ? row->detail : "";
	size_t detail_width = grid_stacked_detail(grid, row);
	terminal_style(terminal, BOLD);
	buffer_add(terminal->out, grid_label(grid, row));
	terminal_style(terminal, PLAIN);
	terminal_spaces(terminal, GAP);
	terminal_fitted(terminal, detail, detail_width);
	for (uint32_t variant = 0; variant < grid->view->variants; variant++) {
		terminal_end_line(terminal);
		terminal_spaces(terminal, GAP);
		terminal_fitted(terminal, grid->labels.items[variant], grid->variant_width);
		add_block(grid, row, variant, grid->stacked_room);
	}
}

static bool facts_differ(const struct view *view, const struct view_row *row)
{
	char first[NUMBER_SIZE], other[NUMBER_SIZE];
	for (uint32_t variant = 1; variant < view->variants; variant++)
		if (strcmp(render_value(view, row, 0, 0, true, first),
			   render_value(view, row, variant, 0, true, other)) != 0)
			return true;
	return false;
}

/** A fact that all variants share is given once. */
static void add_stacked_fact(const struct grid *grid, const struct view_row *row)
{
	const struct terminal *terminal = grid->terminal;
	size_t name = grid->name_width;
	const char *label = grid_label(grid, row);
	bool each = facts_differ(grid->view, row);
	size_t used = name + GAP + (each ? grid->variant_width + GAP : 0);
	for (uint32_t variant = 0; variant < (each ? grid->view->variants : 1); variant++) {
		terminal_fitted(terminal, variant ? "" : label, name + GAP);
		if (each) {
			terminal_fitted(terminal, grid->labels.items[variant], grid->variant_width);
			terminal_spaces(terminal, GAP);
		}
		char text[NUMBER_SIZE];
		terminal_wrapped(terminal, render_value(grid->view, row, variant, 0, true, text),
				 used, used);
	}
}

static char *reasons_text(unsigned reasons)
{
	static const struct {
		unsigned reason;
		const char *words;
	} known[] = {
		{MERGE_INLINED, "inlined into it"},
		{MERGE_REGION, "OpenMP region"},
		{MERGE_CLONE, "clone"},
		{MERGE_FORTRAN, "Fortran name"},
		{MERGE_LIBC, "libc variant"},
		{MERGE_CXX, "C++ tag"},
		{MERGE_PART, "made for it by the compiler"},
		{MERGE_ENTRY, "its ENTRY"},
		{MERGE_FOLDED, "identical code was folded"},
		{MERGE_JOINED, "joined by hand"},
	};
	struct buffer text = {0};
	for (size_t i = 0; i < COUNT_OF(known); i++)
		if (reasons & known[i].reason)
			buffer_format(&text, ", %s", known[i].words);
	return buffer_take(&text);
}

static void add_symbols(const struct grid *grid, const struct view_row *row, uint32_t column)
{
	const size_t indent = 4;
	terminal_style(grid->terminal, DIM);
	for (uint32_t variant = 0; variant < grid->view->variants; variant++) {
		if (!row->cells[variant])
			continue;
		ARRAY_EACH(symbol, row->cells[variant][column].symbols) {
			AUTO_FREE char *name = demangle(symbol->name);
			AUTO_FREE char *reasons = reasons_text(symbol->reasons);
			AUTO_FREE char *line =
				xformat("%s: %s (%.2f%%%s)", grid->labels.items[variant], name,
					symbol->coverage_pct, reasons);
			terminal_spaces(grid->terminal, indent);
			terminal_wrapped(grid->terminal, line, indent, indent + GAP);
		}
	}
	terminal_style(grid->terminal, PLAIN);
}

static void add_row(const struct grid *grid, const struct view_row *row)
{
	if (grid->stacked && grid->view->of_facts) {
		add_stacked_fact(grid, row);
		return;
	}
	(grid->stacked ? add_stacked : add_side_by_side)(grid, row);
	terminal_end_line(grid->terminal);
	for (uint32_t column = 0; column < grid->view->column_count; column++)
		if (grid->terminal->options->symbols &&
		    grid->view->columns[column].unit == UNIT_SYMBOLS)
			add_symbols(grid, row, column);
}

static void add_titles(const struct grid *grid)
{
	const struct terminal *terminal = grid->terminal;
	const struct view *view = grid->view;
	if (grid->stacked && view->of_facts)
		return;
	if (!grid->stacked && !view->of_facts && view->variants > 1) {
		terminal_spaces(terminal,
				grid->name_width +
					(grid->detail_width ? GAP + grid->detail_width : 0));
		for (uint32_t variant = 0; variant < view->variants; variant++) {
			size_t width = grid_block_width(grid, variant);
			if (!width)
				continue;
			terminal_spaces(terminal, 1 + grid_margin(grid, variant));
			terminal_banner(terminal, grid->labels.items[variant], width - 1);
		}
		terminal_end_line(terminal);
	}
	terminal_style(terminal, BOLD);
	if (grid->stacked) {
		terminal_spaces(terminal, GAP + grid->variant_width);
		add_block(grid, NULL, 0, grid->stacked_room);
	} else {
		add_side_by_side(grid, NULL);
	}
	terminal_style(terminal, PLAIN);
	terminal_end_line(terminal);
}

void terminal_add_view(const struct terminal *terminal, const struct table *table,
		       const struct view *view)
{
	struct grid grid = {.terminal = terminal, .table = table, .view = view};
	grid_lay_out(&grid);
	terminal_end_line(terminal);
	if (view->title) {
		terminal_style(terminal, BOLD);
		terminal_wrapped(terminal, view->title, 0, 0);
		terminal_style(terminal, PLAIN);
	}
	if (view->rows.count || !view->title)
		add_titles(&grid);
	ARRAY_EACH(row, &view->rows)
		add_row(&grid, row);
	free(grid.columns.items);
	string_list_fini(&grid.labels);
	string_list_fini(&grid.row_labels);

	if (view->legend)
		terminal_end_line(terminal);
	AUTO_FREE char *notes = render_view_notes(view, table->variants);
	terminal_wrapped(terminal, notes, 0, 0);
	terminal_wrapped(terminal, view->legend ? view->legend : "", 0, 0);
}
