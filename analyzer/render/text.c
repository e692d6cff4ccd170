// The table for a terminal: variants side by side where there is room, else a line for each under
// its function.

#include "base/text.h"
#include "render/render.h"
#include "render/shorten.h"
#include "symbols/demangle.h"

#include <math.h>

#define BOLD "\033[1m"
#define DIM "\033[2m"
#define BLUE "\033[34m"
#define YELLOW "\033[33m"
#define PLAIN "\033[0m"

#define GAP 2
#define MAX_MODULE_COLUMNS 20
#define MIN_MODULE_COLUMNS 8
#define MIN_NAME_COLUMNS 12
#define WANTED_NAME_COLUMNS 32
#define MAX_VARIANT_COLUMNS 24

#define MAX_TITLE_COLUMNS 16

struct layout {
	const struct table *table;
	const struct render_options *options;
	struct buffer *out;
	uint32_t change; // the column of the change against the baseline, which is the last
	size_t *widths;  // 0 for no column
	size_t name;
	size_t module;
	size_t variant;
	bool stacked;
};

static size_t smaller(size_t a, size_t b)
{
	return a < b ? a : b;
}

static size_t larger(size_t a, size_t b)
{
	return a > b ? a : b;
}

static size_t printable_columns(const char *text)
{
	AUTO_FREE char *safe = printable(text);
	return text_columns(safe);
}

static void style(const struct layout *layout, const char *code)
{
	if (layout->options->colour)
		buffer_add(layout->out, code);
}

static void add_spaces(const struct layout *layout, size_t count)
{
	buffer_format(layout->out, "%*s", (int)count, "");
}

/** Foreign @text, made to take exactly @columns. */
static void add_fitted(const struct layout *layout, const char *text, size_t columns,
		       char *(*shorten)(const char *, size_t))
{
	AUTO_FREE char *safe = printable(text);
	AUTO_FREE char *fitted = shorten(safe, columns);
	buffer_add(layout->out, fitted);
	add_spaces(layout, columns - text_columns(fitted));
}

static void end_line(const struct layout *layout)
{
	struct buffer *out = layout->out;
	while (out->length && out->bytes[out->length - 1] == ' ')
		buffer_truncate(out, out->length - 1);
	buffer_add_char(out, '\n');
}

/** Foreign @text, broken at spaces, with later lines indented by @indent. */
static void add_wrapped(const struct layout *layout, const char *text, size_t used, size_t indent)
{
	AUTO_FREE char *safe = printable(text);
	for (const char *rest = safe; *rest; used = indent) {
		size_t size =
			text_prefix_size(rest, larger(layout->options->columns, used + 2) - used);
		const char *space = rest[size] ? memrchr(rest, ' ', size + 1) : NULL;
		if (space && space > rest)
			size = (size_t)(space - rest);
		buffer_add_bytes(layout->out, rest, size);
		end_line(layout);
		rest += size + strspn(rest + size, " ");
		if (*rest)
			add_spaces(layout, indent);
	}
}

static char *column_title(const struct layout *layout, uint32_t column)
{
	AUTO_FREE char *safe = printable(
		column == layout->change ? "Change" : render_title(layout->table, column, true));
	return shorten_middle(safe, MAX_TITLE_COLUMNS);
}

static const char *column_text(const struct layout *layout, const struct table_row *row,
			       uint32_t variant, uint32_t column, char text[NUMBER_SIZE])
{
	if (column == layout->change)
		return render_change(table_row_change(layout->table, row, variant), text);
	return render_number(layout->table, row, variant, column, true, text);
}

static bool shows(const struct layout *layout, uint32_t variant, uint32_t column)
{
	return layout->widths[column] &&
	       (column != layout->change || layout->stacked || variant != layout->table->baseline);
}

static size_t block_columns(const struct layout *layout, uint32_t variant)
{
	size_t columns = 0;
	for (uint32_t column = 0; column <= layout->change; column++)
		columns += shows(layout, variant, column) ? 1 + layout->widths[column] : 0;
	return columns;
}

static void measure(struct layout *layout)
{
	const struct table *table = layout->table;
	uint32_t count = table->variants->count;
	layout->name = strlen("Function");
	layout->module = strlen("Module");
	for (uint32_t column = 0; column <= layout->change; column++) {
		if (column == layout->change ? count == 1 : !render_has_column(table, column))
			continue;
		AUTO_FREE char *title = column_title(layout, column);
		layout->widths[column] = text_columns(title);
	}
	ARRAY_EACH(variant, table->variants)
		layout->variant = larger(layout->variant, smaller(printable_columns(variant->name),
								  MAX_VARIANT_COLUMNS));

	for (const struct table_row *row = table->rows.items;
	     row < table->rows.items + table->shown; row++) {
		layout->name = larger(layout->name, printable_columns(row->label));
		layout->module = larger(layout->module, smaller(printable_columns(row->id.module),
								MAX_MODULE_COLUMNS));
		char text[NUMBER_SIZE];
		for (uint32_t column = 0; column <= layout->change; column++)
			for (uint32_t variant = 0; layout->widths[column] && variant < count;
			     variant++)
				layout->widths[column] = larger(
					layout->widths[column],
					strlen(column_text(layout, row, variant, column, text)));
	}
}

/** What the widest name takes once each is made to fit in @room. */
static size_t shortened_columns(const struct table *table, size_t room)
{
	size_t widest = smaller(strlen("Function"), room);
	for (uint32_t row = 0; row < table->shown; row++) {
		AUTO_FREE char *safe = printable(table->rows.items[row].label);
		AUTO_FREE char *fitted = shorten_name(safe, room);
		widest = larger(widest, text_columns(fitted));
	}
	return widest;
}

static void arrange(struct layout *layout)
{
	size_t numbers = 0;
	for (uint32_t variant = 0; variant < layout->table->variants->count; variant++)
		numbers += block_columns(layout, variant) + (variant ? GAP : 0);
	size_t room = layout->options->columns > numbers + GAP
			      ? layout->options->columns - numbers - GAP
			      : 0;
	size_t wanted =
		smaller(layout->name, layout->table->variants->count > 1 ? WANTED_NAME_COLUMNS
									 : MIN_NAME_COLUMNS);
	layout->stacked = room < wanted + smaller(layout->module, MIN_MODULE_COLUMNS);
	if (layout->stacked) {
		size_t block = block_columns(layout, 0) + GAP;
		size_t left =
			layout->options->columns > block ? layout->options->columns - block : 0;
		layout->variant = larger(smaller(layout->variant, left), 1);
		return;
	}
	size_t spare = room - smaller(room, smaller(layout->name, WANTED_NAME_COLUMNS));
	layout->module = smaller(layout->module, larger(spare, MIN_MODULE_COLUMNS));
	layout->name = shortened_columns(layout->table, room - layout->module);
}

/** With NULL for @row, the titles. */
static void add_block(const struct layout *layout, const struct table_row *row, uint32_t variant)
{
	for (uint32_t column = 0; column <= layout->change; column++) {
		if (!shows(layout, variant, column))
			continue;
		char storage[NUMBER_SIZE];
		AUTO_FREE char *title = row ? NULL : column_title(layout, column);
		const char *text = row ? column_text(layout, row, variant, column, storage) : title;
		bool coloured = row && column == layout->change && *text && *text != '0';
		add_spaces(layout, 1 + layout->widths[column] - text_columns(text));
		if (coloured)
			style(layout, *text == '-' ? BLUE : YELLOW);
		buffer_add(layout->out, text);
		if (coloured)
			style(layout, PLAIN);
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
		{MERGE_VARIANT, "libc variant"},
		{MERGE_CXX, "C++ tag"},
	};
	struct buffer text = {0};
	for (size_t i = 0; i < COUNT_OF(known); i++)
		if (reasons & known[i].reason)
			buffer_format(&text, ", %s", known[i].words);
	return buffer_take(&text);
}

static void add_symbols(const struct layout *layout, const struct table_row *row)
{
	const size_t indent = 4;
	style(layout, DIM);
	for (uint32_t variant = 0; variant < layout->table->variants->count; variant++) {
		ARRAY_EACH(symbol, &row->cells[variant].symbols) {
			AUTO_FREE char *name = demangle(symbol->name);
			AUTO_FREE char *reasons = reasons_text(symbol->reasons);
			AUTO_FREE char *line = xformat("%s: %s (%.2f%%%s)",
						       layout->table->variants->items[variant].name,
						       name, symbol->coverage_pct, reasons);
			add_spaces(layout, indent);
			add_wrapped(layout, line, indent, indent + GAP);
		}
	}
	style(layout, PLAIN);
}

static void add_side_by_side(const struct layout *layout, const struct table_row *row)
{
	add_fitted(layout, row ? row->label : "Function", layout->name, shorten_name);
	add_spaces(layout, GAP);
	add_fitted(layout, row ? row->id.module : "Module", layout->module, shorten_middle);
	for (uint32_t variant = 0; variant < layout->table->variants->count; variant++) {
		add_spaces(layout, variant ? GAP : 0);
		add_block(layout, row, variant);
	}
}

static void add_stacked(const struct layout *layout, const struct table_row *row)
{
	size_t columns = layout->options->columns;
	size_t module = smaller(printable_columns(row->id.module), columns / 3);
	style(layout, BOLD);
	AUTO_FREE char *safe = printable(row->label);
	AUTO_FREE char *name = shorten_name(safe, columns - module - GAP);
	buffer_add(layout->out, name);
	style(layout, PLAIN);
	add_spaces(layout, GAP);
	add_fitted(layout, row->id.module, module, shorten_middle);
	for (uint32_t variant = 0; variant < layout->table->variants->count; variant++) {
		end_line(layout);
		add_spaces(layout, GAP);
		add_fitted(layout, layout->table->variants->items[variant].name, layout->variant,
			   shorten_middle);
		add_block(layout, row, variant);
	}
}

static void add_titles(const struct layout *layout)
{
	const variant_list *variants = layout->table->variants;
	if (!layout->stacked && variants->count > 1) {
		add_spaces(layout, layout->name + GAP + layout->module);
		for (uint32_t variant = 0; variant < variants->count; variant++) {
			size_t columns = block_columns(layout, variant) - 1;
			size_t name =
				smaller(printable_columns(variants->items[variant].name), columns);
			add_spaces(layout, 1 + (variant ? GAP : 0));
			add_fitted(layout, variants->items[variant].name, name, shorten_middle);
			for (size_t i = name; i < columns; i++)
				buffer_add_char(layout->out, i == name ? ' ' : '-');
		}
		end_line(layout);
	}
	style(layout, BOLD);
	if (layout->stacked) {
		add_spaces(layout, GAP + layout->variant);
		add_block(layout, NULL, 0);
	} else {
		add_side_by_side(layout, NULL);
	}
	style(layout, PLAIN);
	end_line(layout);
}

static void add_variant_line(const struct layout *layout, uint32_t index, size_t name_columns)
{
	const struct table *table = layout->table;
	const struct variant *variant = &table->variants->items[index];
	AUTO_BUFFER struct buffer line = {0};
	if (variant->imported) {
		buffer_format(&line, "%.2f s in functions, from %s", table->time_sum_s[index],
			      variant->path);
	} else {
		char text[NUMBER_SIZE];
		AUTO_FREE char *shape = render_shape(&variant->profile.summary);
		buffer_format(&line, "%.2f s", table_wall_s(table, index));
		if (*render_change(table_wall_change(table, index), text))
			buffer_format(&line, " (%s)", text);
		buffer_format(&line, ", %.2f s idle, %s", fmax(table_idle_s(table, index), 0),
			      shape);
	}
	style(layout, BOLD);
	add_fitted(layout, variant->name, name_columns, shorten_middle);
	style(layout, PLAIN);
	add_spaces(layout, GAP);
	add_wrapped(layout, line.bytes, name_columns + GAP, name_columns + GAP);
}

static void add_notes(const struct layout *layout)
{
	const struct table *table = layout->table;
	AUTO_BUFFER struct buffer notes = {0};
	buffer_add(&notes, "Time is CPU seconds / width (the threads that can run at once); Max "
			   "and Dev are over threads.");
	if (table->variants->count > 1)
		buffer_format(&notes,
			      " Change is in Time against %s, from single runs, so untested.",
			      table->variants->items[table->baseline].name);
	if (table->variants->count > 1 && !isnan(table->matched_pct))
		buffer_format(&notes,
			      " Rows that every variant has hold %.1f%% of the binary's time.",
			      floor(table->matched_pct * 10) / 10);
	end_line(layout);
	AUTO_FREE char *footer = render_footer(table);
	if (footer)
		add_wrapped(layout, footer, 0, 0);
	add_wrapped(layout, notes.bytes, 0, 0);
}

void render_text(const struct table *table, const struct render_options *options,
		 struct buffer *out)
{
	AUTO_FREE size_t *widths = xcalloc(table_columns(table) + 1, sizeof *widths);
	struct layout layout = {table, options, out, table_columns(table), .widths = widths};
	measure(&layout);
	for (uint32_t variant = 0; variant < table->variants->count; variant++)
		add_variant_line(&layout, variant, smaller(layout.variant, options->columns / 3));
	end_line(&layout);

	arrange(&layout);
	add_titles(&layout);
	for (const struct table_row *row = table->rows.items;
	     row < table->rows.items + table->shown; row++) {
		if (layout.stacked)
			add_stacked(&layout, row);
		else
			add_side_by_side(&layout, row);
		end_line(&layout);
		if (options->symbols)
			add_symbols(&layout, row);
	}
	add_notes(&layout);
}
