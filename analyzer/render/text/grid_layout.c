#include "render/text/grid_layout.h"
#include "base/text.h"
#include "names/shorten.h"
#include "names/tell_apart.h"

#define MAX_TITLE_COLUMNS 16
#define MAX_TEXT_COLUMNS 40
#define WANTED_NAME_COLUMNS 32
#define ROOMY_NAME_COLUMNS 50
#define MAX_INDENT 40
#define WIDE_LEVELS 8 // which are indented by two columns

char *grid_text(const struct grid *grid, const struct grid_column *column,
		const struct view_row *row, uint32_t variant)
{
	static const char *const titles[] = {[GRID_INTERVAL] = "Interval", "Verdict"};
	const struct view *view = grid->view;
	if (!row && view->of_facts)
		return printable(grid->labels.items[variant]);
	if (!row && grid->hides_inconclusive && column->part == GRID_VERDICT)
		return xstrdup("");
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
	return xstrdup(column->part == GRID_CHANGE     ? render_change(change, text)
		       : column->part == GRID_INTERVAL ? render_interval(change, text)
		       : (grid->hides_inconclusive ? change_is_clear(change) || change->same
						   : change->verdict != VERDICT_UNTESTED)
			       ? render_verdict(change)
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

/** Whether @variant is the baseline, or one of the first @rivals others in the ranking. */
static bool is_among_first(const struct table *table, uint32_t variant, uint32_t rivals)
{
	for (uint32_t place = 0; variant != table->baseline; place++) {
		if (table->ranking[place] == table->baseline)
			continue;
		if (!rivals--)
			return false;
		if (table->ranking[place] == variant)
			break;
	}
	return true;
}

bool grid_shows(const struct grid *grid, const struct grid_column *column, uint32_t variant)
{
	if ((grid->left_out &&
	     !is_among_first(grid->table, variant, grid->view->variants - grid->left_out - 1)) ||
	    (column->of_leaders && !is_among_first(grid->table, variant, 1)))
		return false;
	return column->part == GRID_VALUE || grid->stacked ||
	       variant != grid->table->outcomes[variant].baseline;
}

size_t grid_margin(const struct grid *grid, uint32_t variant)
{
	const size_t most_name = 16;
	size_t width = grid_block_width(grid, variant);
	size_t name =
		grid->terminal->options->brevity && grid->view->variants > 1
			? 1 + smaller(printable_columns(grid->labels.items[variant]), most_name)
			: 0;
	return width ? (variant ? grid->gap : grid->first_gap) + larger(name, width) - width : 0;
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
	const size_t wanted_name = grid->wanted_name, least_name = 12, least_detail = 8,
		     most_detail = 20;
	grid->gap = GAP;
	grid->stacked = false;
	size_t name = widest_label(grid->view, UINT32_MAX),
	       detail = grid->hides_details ? 0 : widest_detail(grid->view, most_detail);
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

static void drop_column(struct grid *grid, const char *key, enum grid_part part)
{
	uint32_t kept = 0;
	ARRAY_EACH(column, &grid->columns)
		if (column->part != part ||
		    strcmp(grid->view->columns[column->column].key, key) != 0)
			grid->columns.items[kept++] = *column;
	grid->columns.count = kept;
}

static void add_columns(struct grid *grid)
{
	const struct view *view = grid->view;
	grid->columns.count = 0;
	for (uint32_t column = 0; column < view->column_count; column++) {
		bool is_change = view->columns[column].unit == UNIT_CHANGE;
		enum grid_part first = is_change ? GRID_CHANGE : GRID_VALUE;
		enum grid_part last = is_change && grid->table->has_repeats ? GRID_VERDICT : first;
		for (enum grid_part part = first; view->columns[column].title && part <= last;
		     part++)
			add_column(grid, (struct grid_column){.column = column, .part = part});
	}
}

/** Lay out again. Returns whether the variants now stand side by side. */
static bool fits(struct grid *grid, size_t screen)
{
	keep_values(grid, screen);
	return !grid->stacked;
}

static bool drop_lesser_columns(struct grid *grid, size_t screen)
{
	enum drop_order last = grid->table->has_column[COLUMN_TIME] ? DROP_LAST : DROP_AFTER_NAMES;
	for (enum drop_order order = DROP_FIRST; order <= last; order++) {
		for (int column = 0; column < FIXED_COLUMNS; column++)
			if (column_table[column].drop == order)
				drop_column(grid, column_table[column].key, GRID_VALUE);
		if (order == DROP_AFTER_NAMES)
			drop_column(grid, VECTOR_KEY, GRID_VALUE);
		if (order == DROP_BEFORE_NAMES && !fits(grid, screen))
			grid->wanted_name = WANTED_NAME_COLUMNS;
		if (fits(grid, screen))
			return true;
	}
	return false;
}

/** On one screen, a line for each row is worth more than the lesser columns. */
static void keep_lines(struct grid *grid, size_t screen)
{
	grid->wanted_name = grid->view->variants > 1 ? ROOMY_NAME_COLUMNS : WANTED_NAME_COLUMNS;
	if (fits(grid, screen) || drop_lesser_columns(grid, screen))
		return;
	grid->hides_inconclusive = grid->table->has_repeats;
	add_columns(grid);
	drop_column(grid, "change", GRID_INTERVAL);
	if (drop_lesser_columns(grid, screen))
		return;
	grid->hides_details = true;
	ARRAY_EACH(column, &grid->columns)
		column->of_leaders = column->part == GRID_VALUE && column->column > COLUMN_TIME;
	// No variant takes less than two columns of the screen.
	grid->left_out = (uint32_t)left_of(grid->view->variants, larger(screen / 2, 2));
	for (; grid->left_out + 2 <= grid->view->variants; grid->left_out++)
		if (fits(grid, screen))
			return;
	grid->hides_inconclusive = grid->hides_details = false;
	grid->left_out = 0;
	add_columns(grid);
	keep_values(grid, screen);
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
	grid->wanted_name = WANTED_NAME_COLUMNS;
	size_t screen = grid->terminal->options->columns;
	(view->title                        ? keep_names
	 : grid->terminal->options->brevity ? keep_lines
					    : keep_values)(grid, screen);
	if (grid->stacked && view->of_facts)
		grid->name_room = grid->name_width = smaller(grid->name_width, screen / 3);
	if (grid->stacked && !view->of_facts)
		make_labels(view, screen, grid, &grid->row_labels);
	else
		make_labels(view, grid->name_room, NULL, &grid->row_labels);
}
