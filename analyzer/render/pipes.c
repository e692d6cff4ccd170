// The two formats made of bars: `oneview`, and GitHub's Markdown.

#include "base/text.h"
#include "render/render.h"

/** @special characters get a backslash. */
static void add_escaped(struct buffer *out, const char *text, const char *special)
{
	AUTO_FREE char *safe = printable(text);
	for (const char *c = safe; *c; c++) {
		// Within a word, Markdown takes an underscore as it is.
		bool inner = *c == '_' && c > safe && is_identifier_char(c[-1]) && c[-1] != '_' &&
			     is_identifier_char(c[1]) && c[1] != '_';
		if (strchr(special, *c) && !inner)
			buffer_add_char(out, '\\');
		buffer_add_char(out, *c);
	}
}

static void add_cell(struct buffer *out, const char *text, const char *special)
{
	buffer_add_char(out, ' ');
	add_escaped(out, text, special);
	buffer_add(out, " |");
}

static void add_row(const struct table *table, const struct table_row *row, const char *special,
		    struct buffer *out)
{
	buffer_add_char(out, '|');
	add_cell(out, row->label, special);
	add_cell(out, row->id.module, special);
	char text[NUMBER_SIZE];
	for (uint32_t column = 0; column < table_columns(table); column++)
		for (uint32_t i = 0; render_has_column(table, column) && i < table->variants->count;
		     i++)
			add_cell(out, render_number(table, row, i, column, false, text), "");
	buffer_add_char(out, '\n');
}

void render_oneview(const struct table *table, const struct render_options *options,
		    struct buffer *out)
{
	buffer_add(out, "| Name | Module |");
	for (uint32_t column = 0; column < table_columns(table); column++)
		if (render_has_column(table, column))
			add_cell(out, render_title(table, column, false), "|");
	buffer_add(out, "\n|---|\n|");
	for (uint32_t column = 0; column < table_columns(table); column++)
		for (uint32_t i = 0; render_has_column(table, column) && i < table->variants->count;
		     i++)
			add_cell(out, table->variants->items[i].name, "|");
	buffer_add(out, "\n|---|\n");
	for (uint32_t row = 0; row < table->shown; row++)
		add_row(table, &table->rows.items[row], "|", out);
}

#define MARKDOWN_SPECIAL "\\`*_[]<>|~&$"

static void add_variants(const struct table *table, struct buffer *out)
{
	ARRAY_EACH(variant, table->variants) {
		if (variant->imported)
			continue;
		AUTO_FREE char *shape = render_shape(&variant->profile.summary);
		AUTO_FREE char *line =
			xformat("%s: %.2f s, %s", variant->name,
				(double)variant->profile.summary.wall_ns / 1e9, shape);
		buffer_add(out, "\n- Variant ");
		add_escaped(out, line, MARKDOWN_SPECIAL);
	}
}

void render_markdown(const struct table *table, const struct render_options *options,
		     struct buffer *out)
{
	AUTO_BUFFER struct buffer rule = {0};
	buffer_add(out, "| Name | Module |");
	buffer_add(&rule, "\n|---|---|");
	for (uint32_t column = 0; column < table_columns(table); column++) {
		for (uint32_t i = 0; render_has_column(table, column) && i < table->variants->count;
		     i++) {
			bool several = table->variants->count > 1;
			AUTO_FREE char *title = xformat(
				"%s%s%s", render_title(table, column, false), several ? ": " : "",
				several ? table->variants->items[i].name : "");
			add_cell(out, title, MARKDOWN_SPECIAL);
			buffer_add(&rule, "---:|");
		}
	}
	buffer_format(out, "%s\n", rule.bytes);
	for (uint32_t row = 0; row < table->shown; row++)
		add_row(table, &table->rows.items[row], MARKDOWN_SPECIAL, out);

	size_t table_end = out->length;
	add_variants(table, out);
	AUTO_FREE char *footer = render_footer(table);
	if (footer) {
		buffer_add(out, "\n- ");
		add_escaped(out, footer, MARKDOWN_SPECIAL);
	}
	if (out->length > table_end)
		buffer_add_char(out, '\n');
}
