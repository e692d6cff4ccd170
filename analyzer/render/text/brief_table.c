#include "render/text/brief_table.h"

#include "base/text.h"
#include "names/shorten.h"
#include "names/tell_apart.h"
#include "render/text/brief_choice.h"

#include <math.h>
#include <stdio.h>

#define MOST_SHOWN_VARIANTS 16
#define MOST_ROWS 15
#define USUAL_LINES 20 // Only hot rows make the table longer.
#define MOST_MODULE_COLUMNS 20
#define LEAST_MODULE_COLUMNS 8
#define MOST_TITLE_COLUMNS 16

// A hot name may claim this much before variants stand side by side, and any name the second
// before a lesser column is added.
#define MOST_NEEDED_NAME_COLUMNS 50
#define MOST_WANTED_NAME_COLUMNS 64

// A single variant has its modules, and a line for each row, if that leaves the names this much.
#define LEAST_NAME_COLUMNS 20

// In a shorter run, a row of 1% would read 0.00.
#define LEAST_S_FOR_TWO_DECIMALS 0.5

/** This follows the change, as if it were one of the view's columns. */
#define VERDICT_COLUMN NONE

struct brief_column {
	uint32_t column; // the view's, or VERDICT_COLUMN
	size_t width;
};

/** One way to lay the table out. Widths are in the terminal's columns. */
struct layout {
	const struct terminal *terminal;
	const struct table *table;
	const struct view *view;
	index_list shown; // a borrowed list of variants
	enum arrangement {
		SIDE_BY_SIDE,
		STACKED,       // a line for each variant, with the row's name beside the first
		STACKED_BELOW, // the same, below a line for the row's name
	} arrangement;
	brief_rows rows;
	ARRAY(struct brief_column) columns;
	size_t name_width;
	size_t module_width;  // 0 for none
	size_t variant_width; // when stacked
};

static void layout_fini(struct layout *layout)
{
	free((void *)layout->rows.items);
	free(layout->columns.items);
}

static bool is_change(const struct layout *layout, uint32_t column)
{
	return column == VERDICT_COLUMN || layout->view->columns[column].unit == UNIT_CHANGE;
}

/** A value, or with NULL for @row the column's title. Returns @text, or a constant. */
static const char *cell_text(const struct layout *layout, const struct view_row *row,
			     uint32_t variant, uint32_t column, char text[NUMBER_SIZE])
{
	const struct table *table = layout->table;
	if (!row)
		return column == VERDICT_COLUMN ? "" : layout->view->columns[column].title;
	if (is_change(layout, column)) {
		const struct change *change = &row->function->cells[variant].change;
		bool is_sound = brief_change_is_sound(table, row->function, variant);
		if (column != VERDICT_COLUMN)
			return is_sound ? render_change(change, text) : "";
		if (change_is_clear(change) || (change->same && is_sound))
			return render_verdict(change);
		return is_sound && change->verdict == VERDICT_INCONCLUSIVE ? "?" : "";
	}
	double number = view_value(row, variant, column).number;
	if (column == COLUMN_GFLOPS && !isnan(number) &&
	    !brief_rate_is_sound(table, row->function, variant))
		return "";
	// This is a mean over runs, some of which may have no sample here.
	if (column == COLUMN_THREADS && number > 0 && number <= 0.5)
		return "<1";
	if ((column != COLUMN_TIME && column != COLUMN_MAX_TIME) || isnan(number) ||
	    !(table->outcomes[table->baseline].time_sum_s < LEAST_S_FOR_TWO_DECIMALS))
		return render_value(layout->view, row, variant, column, true, text);
	snprintf(text, NUMBER_SIZE, "%.3f", number);
	return text;
}

/** Add @column, unless it has nothing to show. */
static void add_column(struct layout *layout, uint32_t column)
{
	char text[NUMBER_SIZE];
	const char *title = cell_text(layout, NULL, 0, column, text);
	if (!title)
		return;
	size_t width = 0;
	ARRAY_EACH(row, &layout->rows)
		ARRAY_EACH(variant, &layout->shown)
			width = larger(width,
				       strlen(cell_text(layout, *row, *variant, column, text)));
	if (width || column != VERDICT_COLUMN)
		ARRAY_PUSH(&layout->columns,
			   (struct brief_column){column,
						 larger(width, smaller(printable_columns(title),
								       MOST_TITLE_COLUMNS))});
}

static bool is_shown(const struct layout *layout, uint32_t column, uint32_t variant)
{
	return layout->arrangement != SIDE_BY_SIDE || !is_change(layout, column) ||
	       variant != layout->table->outcomes[variant].baseline;
}

static size_t block_width(const struct layout *layout, uint32_t variant)
{
	size_t width = 0;
	ARRAY_EACH(column, &layout->columns)
		width += is_shown(layout, column->column, variant) ? 1 + column->width : 0;
	return width;
}

/** What a line takes besides the row's name. */
static size_t values_width(const struct layout *layout)
{
	size_t width = layout->module_width ? GAP + layout->module_width : 0;
	if (layout->arrangement != SIDE_BY_SIDE)
		return width + GAP + layout->variant_width + block_width(layout, 0);
	ARRAY_EACH(variant, &layout->shown)
		width += GAP + block_width(layout, *variant);
	return width;
}

static bool leaves_room(const struct layout *layout, size_t name_width)
{
	return name_width + values_width(layout) <= layout->terminal->options->columns;
}

/** The most that @measure gives for the names of the first @count rows, within @most. */
static size_t widest_name(const struct layout *layout, uint32_t count,
			  size_t (*measure)(const char *), size_t most)
{
	size_t widest = strlen(layout->view->row_title);
	for (uint32_t i = 0; i < count && i < layout->rows.count; i++) {
		AUTO_FREE char *safe = printable(view_label(layout->rows.items[i]));
		widest = larger(widest, measure(safe));
	}
	return smaller(widest, most);
}

static bool is_vector_share(const struct view *view, uint32_t column)
{
	return strcmp(view->columns[column].key, VECTOR_KEY) == 0;
}

/** The columns that a variant does not go without, the most needed first. */
static void add_needed_columns(struct layout *layout)
{
	const struct view *view = layout->view;
	add_column(layout, COLUMN_COVERAGE);
	add_column(layout, COLUMN_TIME);
	add_column(layout, COLUMN_THREADS);
	for (uint32_t column = FIXED_COLUMNS; column < view->column_count; column++) {
		if (is_change(layout, column)) {
			add_column(layout, column);
			add_column(layout, VERDICT_COLUMN);
		}
	}
	add_column(layout, COLUMN_GFLOPS);
	for (uint32_t column = FIXED_COLUMNS; column < view->column_count; column++)
		if (!is_change(layout, column) && !is_vector_share(view, column))
			add_column(layout, column);
}

static void add_column_if_room(struct layout *layout, uint32_t column, size_t name_width)
{
	uint32_t count = layout->columns.count;
	add_column(layout, column);
	if (!leaves_room(layout, name_width))
		layout->columns.count = count;
}

static size_t needed_name_width(const struct layout *layout)
{
	return widest_name(layout, brief_count_hot_rows(&layout->rows, &layout->shown),
			   shorten_least_columns, MOST_NEEDED_NAME_COLUMNS);
}

/** Add the modules, cut to no less than @least, if that leaves @name_width. Returns whether so. */
static bool add_modules(struct layout *layout, size_t name_width, size_t least)
{
	size_t width = strlen(layout->view->detail_title);
	ARRAY_EACH(row, &layout->rows)
		width = larger(width,
			       smaller(printable_columns((*row)->detail), MOST_MODULE_COLUMNS));
	for (layout->module_width = width; layout->module_width >= smaller(width, least);
	     layout->module_width--)
		if (leaves_room(layout, name_width))
			return true;
	layout->module_width = 0;
	return false;
}

/** Give what room is left to the names, and then to the lesser columns. */
static void use_spare_room(struct layout *layout)
{
	const struct view *view = layout->view;
	size_t screen = layout->terminal->options->columns;
	if (layout->arrangement == STACKED_BELOW) {
		layout->name_width = screen;
		return;
	}
	size_t wanted = widest_name(layout, layout->rows.count, shorten_plain_columns,
				    MOST_WANTED_NAME_COLUMNS);
	if (view->variants == 1) {
		size_t kept = needed_name_width(layout);
		while (!add_modules(layout, kept, LEAST_MODULE_COLUMNS) &&
		       kept > LEAST_NAME_COLUMNS)
			kept--;
	}
	for (uint32_t column = FIXED_COLUMNS; column < view->column_count; column++)
		if (is_vector_share(view, column))
			add_column_if_room(layout, column, wanted);
	if (view->variants > 1)
		add_modules(layout, wanted, MOST_MODULE_COLUMNS);
	bool has_several_workers = false;
	ARRAY_EACH(variant, &layout->shown)
		has_several_workers |= table_summary(layout->table, *variant)->workers != 1;
	if (has_several_workers)
		add_column_if_room(layout, COLUMN_MAX_TIME, wanted);
	layout->name_width = widest_name(layout, layout->rows.count, text_columns,
					 screen - values_width(layout));
}

/** Lay out the variants and the arrangement that @layout has. Returns whether they fit. */
static bool try_layout(struct layout *layout)
{
	const struct brevity *brevity = layout->terminal->options->brevity;
	free((void *)layout->rows.items);
	layout->rows = brief_choose_rows(layout->view, &layout->shown, brevity->has_small_rows);
	uint32_t hot = brief_count_hot_rows(&layout->rows, &layout->shown);
	uint32_t lines_per_row =
		layout->arrangement == SIDE_BY_SIDE
			? 1
			: layout->shown.count + (layout->arrangement == STACKED_BELOW);
	uint32_t most = smaller(brevity->table_lines / lines_per_row,
				smaller(larger(hot, USUAL_LINES / lines_per_row), MOST_ROWS));
	brief_cut_rows(&layout->rows, most, layout->table, &layout->shown);

	layout->columns.count = 0;
	add_needed_columns(layout);
	layout->variant_width = 0;
	ARRAY_EACH(variant, &layout->shown) {
		AUTO_FREE char *label =
			render_variant_label(&layout->table->variants->items[*variant]);
		layout->variant_width =
			larger(layout->variant_width,
			       smaller(printable_columns(label), MAX_VARIANT_COLUMNS));
	}
	// No layout with fewer variants could show more rows.
	bool is_least = layout->arrangement == SIDE_BY_SIDE || layout->shown.count <= 2;
	size_t name_width = needed_name_width(layout);
	if (layout->view->variants == 1)
		name_width = smaller(name_width, LEAST_NAME_COLUMNS);
	return (most >= hot || is_least) && leaves_room(layout, name_width);
}

/** Find the layout that shows most of the variants that @layout starts with. */
static void choose_layout(struct layout *layout)
{
	for (;; layout->shown.count--) {
		layout->arrangement = SIDE_BY_SIDE;
		if (try_layout(layout))
			return;
		layout->arrangement = STACKED;
		if (layout->shown.count > 1 && try_layout(layout))
			return;
		if (layout->shown.count <= 2)
			break;
	}
	layout->arrangement = STACKED_BELOW;
	try_layout(layout);
	const size_t least_variant = 8, least_columns = 3;
	while (!leaves_room(layout, 0) && layout->variant_width > least_variant)
		layout->variant_width--;
	while (!leaves_room(layout, 0) && layout->columns.count > least_columns)
		layout->columns.count--;
}

/** @variant's label in at most @width, and still apart from the others'. The caller frees it. */
static char *label_of(const struct layout *layout, uint32_t variant, size_t width)
{
	const variant_list *variants = layout->table->variants;
	AUTO_FREE char *whole = render_variant_label(&variants->items[variant]);
	const char *flag = whole + strlen(variants->items[variant].name);
	AUTO(string_list_fini)
	string_list names =
		render_short_names(variants, larger(width, strlen(flag) + 1) - strlen(flag));
	return xformat("%s%s", names.items[variant], flag);
}

/** Add @variant's values in @row, or with NULL for @row their titles. */
static void add_block(const struct layout *layout, const struct view_row *row, uint32_t variant)
{
	const struct terminal *terminal = layout->terminal;
	ARRAY_EACH(column, &layout->columns) {
		if (!is_shown(layout, column->column, variant))
			continue;
		char buffer[NUMBER_SIZE];
		const char *text = cell_text(layout, row, variant, column->column, buffer);
		size_t used = column->column == VERDICT_COLUMN
				      ? column->width
				      : smaller(printable_columns(text), column->width);
		const char *colour = row && is_change(layout, column->column)
					     ? terminal_change_colour(
						       layout->table,
						       &row->function->cells[variant].change, text)
					     : NULL;
		terminal_spaces(terminal, 1 + column->width - used);
		terminal_style(terminal, colour ? colour : "");
		terminal_fitted(terminal, text, used);
		terminal_style(terminal, colour ? PLAIN : "");
	}
}

static void add_name(const struct layout *layout, const char *name, const char *module)
{
	if (layout->arrangement == STACKED_BELOW)
		return;
	terminal_fitted(layout->terminal, name, layout->name_width);
	if (layout->module_width) {
		terminal_spaces(layout->terminal, GAP);
		terminal_fitted(layout->terminal, module, layout->module_width);
	}
}

static void add_banners(const struct layout *layout)
{
	add_name(layout, "", "");
	ARRAY_EACH(variant, &layout->shown) {
		size_t width = block_width(layout, *variant) - 1;
		AUTO_FREE char *label = label_of(layout, *variant, width);
		terminal_spaces(layout->terminal, GAP + 1);
		terminal_banner(layout->terminal, label, width);
	}
	terminal_end_line(layout->terminal);
}

/** Add @row under @name, or with NULL for @row the titles. @labels are those of stacked variants.
 */
static void add_row(const struct layout *layout, const struct view_row *row, const char *name,
		    const string_list *labels)
{
	const struct terminal *terminal = layout->terminal;
	bool is_stacked = layout->arrangement != SIDE_BY_SIDE;
	if (row && layout->arrangement == STACKED_BELOW)
		terminal_wrapped(terminal, name, 0, 0);
	add_name(layout, name, row ? row->detail : layout->view->detail_title);
	for (uint32_t i = 0; i < (is_stacked && !row ? 1 : layout->shown.count); i++) {
		if (i && is_stacked) {
			terminal_end_line(terminal);
			add_name(layout, "", "");
		}
		terminal_spaces(terminal, GAP);
		if (is_stacked)
			terminal_fitted(terminal, row ? labels->items[i] : "",
					layout->variant_width);
		add_block(layout, row, layout->shown.items[i]);
	}
	terminal_style(terminal, row ? "" : PLAIN);
	terminal_end_line(terminal);
}

static void add_rows(const struct layout *layout)
{
	AUTO(string_list_fini) string_list labels = {0};
	ARRAY_EACH(variant, &layout->shown)
		ARRAY_PUSH(&labels, label_of(layout, *variant, layout->variant_width));
	AUTO(string_list_fini) string_list safe = {0};
	AUTO_FREE struct name_to_fit *names = xcalloc(layout->rows.count, sizeof *names);
	for (uint32_t i = 0; i < layout->rows.count; i++) {
		ARRAY_PUSH(&safe, printable(view_label(layout->rows.items[i])));
		names[i] =
			(struct name_to_fit){.whole = safe.items[i], .columns = layout->name_width};
	}
	tell_names_apart(names, layout->rows.count);
	terminal_style(layout->terminal, BOLD);
	add_row(layout, NULL, layout->view->row_title, &labels);
	for (uint32_t i = 0; i < layout->rows.count; i++) {
		add_row(layout, layout->rows.items[i], names[i].fitted, &labels);
		free(names[i].fitted);
	}
}

/** Say what is left out. */
static void add_rest(const struct layout *layout)
{
	const struct view *view = layout->view;
	uint32_t variants = view->variants - layout->shown.count,
		 rows = view->hidden + view->rows.count - layout->rows.count;
	if (!variants && !rows)
		return;
	AUTO_BUFFER struct buffer text = {0};
	buffer_add(&text, "--all adds ");
	if (variants)
		buffer_format(&text, "%u more variant%s%s", variants, plural(variants),
			      rows ? ", and " : "");
	double most_pct = 0;
	ARRAY_EACH(variant, &layout->shown) {
		double pct = view->hidden_pct[*variant];
		ARRAY_EACH(row, &view->rows)
			pct += fmax(view_value(row, *variant, COLUMN_COVERAGE).number, 0);
		ARRAY_EACH(row, &layout->rows)
			pct -= fmax(view_value(*row, *variant, COLUMN_COVERAGE).number, 0);
		most_pct = fmax(most_pct, pct);
	}
	if (rows)
		buffer_format(&text, "rows with %s%.0f%% of the time",
			      layout->shown.count > 1 ? "up to " : "", ceil(most_pct));
	buffer_add_char(&text, '.');
	terminal_wrapped(layout->terminal, text.bytes, 0, 0);
}

void terminal_add_brief_table(const struct terminal *terminal, const struct table *table,
			      const struct view *view)
{
	AUTO_ARRAY index_list order = brief_order_variants(table);
	AUTO(layout_fini)
	struct layout layout = {.terminal = terminal, .table = table, .view = view, .shown = order};
	layout.shown.count = smaller(order.count, MOST_SHOWN_VARIANTS);
	choose_layout(&layout);
	use_spare_room(&layout);
	terminal_end_line(terminal);
	if (layout.arrangement == SIDE_BY_SIDE && view->variants > 1)
		add_banners(&layout);
	add_rows(&layout);
	add_rest(&layout);
}
