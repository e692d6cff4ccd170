#include "render/text/grid_layout.h"
#include "base/text.h"
#include "names/shorten.h"
#include "names/tell_apart.h"

#define MAX_TITLE_COLUMNS 16
#define MAX_TEXT_COLUMNS 40
#define WANTED_NAME_COLUMNS 32
#define MAX_INDENT 40
#define WIDE_LEVELS 8 // which are indented by two columns

char *grid_text(const struct grid *grid, const struct grid_column *column,
		const struct view_row *row, uint32_t variant)
{
	static const char *const titles[] = {[GRID_INTERVAL] = "Interval", "Verdict"};
	const struct view *view = grid->view;
	if (!row && view->of_facts)
		return printable(grid->labels.items[variant]);
	if (!row) {
		AUTO_FREE char *safe =
			printable(titles[column->part] ? titles[column->part]
						       : view->columns[column->column].title);
		return shorten_middle(safe, MAX_TITLE_COLUMNS);
	}
	char text[NUMBER_SIZE];
	if (column->part == GRID_VALUE)
		return printable(render_value(view, row, variant, column->column, true, text));
	const struct change *change = render_change_of(row, variant, column->column);
	return xstrdup(column->part == GRID_CHANGE           ? render_change(change, text)
		       : column->part == GRID_INTERVAL       ? render_interval(change, text)
		       : change->verdict != VERDICT_UNTESTED ? render_verdict(change)
							     : "");
}

static size_t indent_of(const struct view_row *row, size_t width)
{
	return smaller(row->depth + smaller(row->depth, WIDE_LEVELS),
		       smaller(MAX_INDENT, width / 2));
}

size_t grid_stacked_detail(const struct grid *grid, const struct view_row *row)
{
	return smaller(printable_columns(row->detail ? row->detail : ""), grid->detail_width);
}

/**
 * Fill @labels with each row's indented label, in at most @room. In a stacked @grid a row's detail
 * takes some of that room; else @grid is NULL.
 */
static void make_labels(const struct view *view, size_t room, const struct grid *grid,
			string_list *labels)
{
	AUTO(string_list_fini) string_list safe = {0};
	AUTO_FREE struct name_to_fit *names = xcalloc(view->rows.count, sizeof *names);
	AUTO_FREE size_t *indents = xcalloc(view->rows.count, sizeof *indents);
	for (uint32_t i = 0; i < view->rows.count; i++) {
		const struct view_row *row = &view->rows.items[i];
		size_t width = room - (grid ? grid_stacked_detail(grid, row) + GAP : 0);
		indents[i] = indent_of(row, width);
		ARRAY_PUSH(&safe, printable(view_label(row)));
		names[i].whole = safe.items[i];
		names[i].columns = width - smaller(width - 1, indents[i] + 2 * (size_t)row->marked);
	}
	tell_names_apart(names, view->rows.count);
	for (uint32_t i = 0; i < view->rows.count; i++) {
		ARRAY_PUSH(labels, xformat("%*s%s%s", (int)indents[i], "", names[i].fitted,
					   view->rows.items[i].marked ? " *" : ""));
		free(names[i].fitted);
	}
}

bool grid_shows(const struct grid *grid, const struct grid_column *column, uint32_t variant)
{
	return column->part == GRID_VALUE || grid->stacked ||
	       variant != grid->table->outcomes[variant].baseline;
}

size_t grid_margin(const struct grid *grid, uint32_t variant)
{
	return !grid_block_width(grid, variant) ? 0 : variant ? grid->gap : grid->first_gap;
}

size_t grid_block_width(const struct grid *grid, uint32_t variant)
{
	size_t width = 0;
	ARRAY_EACH(column, &grid->columns)
		width += grid_shows(grid, column, variant) ? 1 + column->width : 0;
	return width;
}

static void add_column(struct grid *grid, struct grid_column column)
{
	const struct view *view = grid->view;
	AUTO_FREE char *title = grid_text(grid, &column, NULL, 0);
	column.width =
		view->of_facts ? variant_columns(grid->table->variants, true) : text_columns(title);
	ARRAY_EACH(row, &view->rows) {
		for (uint32_t variant = 0; variant < view->variants; variant++) {
			AUTO_FREE char *text = grid_text(grid, &column, row, variant);
			column.width =
				larger(column.width,
				       smaller(text_columns(text),
					       view->of_facts ? SIZE_MAX : MAX_TEXT_COLUMNS));
		}
	}
	ARRAY_PUSH(&grid->columns, column);
}

/** What the widest label takes, once each is made to fit in @room. */
static size_t widest_label(const struct view *view, size_t room)
{
	size_t widest = smaller(larger(strlen(view->row_title), 1), room);
	AUTO(string_list_fini) string_list labels = {0};
	make_labels(view, room, NULL, &labels);
	ARRAY_EACH(label, &labels)
		widest = larger(widest, text_columns(*label));
	return widest;
}

static size_t widest_detail(const struct view *view, size_t limit)
{
	size_t widest = view->detail_title ? strlen(view->detail_title) : 0;
	ARRAY_EACH(row, &view->rows)
		if (row->detail)
			widest = larger(widest, smaller(printable_columns(row->detail), limit));
	return widest;
}

static size_t values_width(const struct grid *grid)
{
	size_t width = 0;
	for (uint32_t variant = 0; variant < grid->view->variants; variant++)
		width += grid_margin(grid, variant) + grid_block_width(grid, variant);
	return width;
}

static size_t left_of(size_t room, size_t used)
{
	return room > used ? room - used : 0;
}

/** The function table keeps every value, and takes the room from its modules and names. */
static void keep_values(struct grid *grid, size_t screen)
{
	const size_t wanted_name = WANTED_NAME_COLUMNS, least_name = 12, least_detail = 8,
		     most_detail = 20;
	grid->gap = GAP;
	size_t name = widest_label(grid->view, UINT32_MAX),
	       detail = widest_detail(grid->view, most_detail);
	size_t room = left_of(screen, values_width(grid) + GAP);
	grid->stacked = room < smaller(name, grid->view->variants > 1 ? wanted_name : least_name) +
				       smaller(detail, least_detail);
	if (grid->stacked) {
		size_t left = left_of(screen, grid_block_width(grid, 0) + GAP);
		grid->variant_width =
			larger(smaller(variant_columns(grid->table->variants, true), left), 1);
		grid->detail_width = screen / 3;
		grid->stacked_room = SIZE_MAX;
		return;
	}
	grid->detail_width =
		smaller(detail, larger(left_of(room, smaller(name, wanted_name)), least_detail));
	grid->name_room = room - grid->detail_width;
	grid->name_width = widest_label(grid->view, grid->name_room);
}

static void add_columns(struct grid *grid)
{
	const struct view *view = grid->view;
	for (uint32_t column = 0; column < view->column_count; column++) {
		bool is_change = view->columns[column].unit == UNIT_CHANGE;
		enum grid_part first = is_change ? GRID_CHANGE : GRID_VALUE;
		enum grid_part last = is_change && grid->table->has_repeats ? GRID_VERDICT : first;
		for (enum grid_part part = first; view->columns[column].title && part <= last;
		     part++)
			add_column(grid, (struct grid_column){.column = column, .part = part});
	}
}

/** Other views keep their names readable, and drop the last values if even stacking is not enough.
 */
static void keep_names(struct grid *grid, size_t screen)
{
	const size_t wanted_name = 36, most_detail = 28;
	grid->first_gap = grid->gap = 1;
	grid->name_width = widest_label(grid->view, screen);
	grid->detail_width = widest_detail(grid->view, most_detail);
	size_t rest = values_width(grid) + (grid->detail_width ? GAP + grid->detail_width : 0);
	grid->stacked = rest + smaller(grid->name_width, wanted_name) > screen;
	if (!grid->stacked) {
		grid->name_room = grid->name_width = smaller(grid->name_width, screen - rest);
		return;
	}
	grid->variant_width = smaller(variant_columns(grid->table->variants, true), screen / 4);
	grid->detail_width = screen / 2;
	grid->stacked_room = screen - GAP - grid->variant_width;
}

void grid_lay_out(struct grid *grid)
{
	ARRAY_EACH(variant, grid->table->variants)
		ARRAY_PUSH(&grid->labels, render_variant_label(variant));
	const struct view *view = grid->view;
	add_columns(grid);
	size_t screen = grid->terminal->options->columns;
	(view->title ? keep_names : keep_values)(grid, screen);
	if (grid->stacked && view->of_facts)
		grid->name_room = grid->name_width = smaller(grid->name_width, screen / 3);
	if (grid->stacked && !view->of_facts)
		make_labels(view, screen, grid, &grid->row_labels);
	else
		make_labels(view, grid->name_room, NULL, &grid->row_labels);
}
