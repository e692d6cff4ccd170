#include "compare/import/sheet.h"

#include "base/text.h"
#include "compare/import/imported_table.h"

#define MARKDOWN_ESCAPES "\\`*_[]<>|~&$"

void sheet_fini(struct sheet *sheet)
{
	ARRAY_EACH(row, &sheet->rows)
		free(row->cells);
	free(sheet->rows.items);
	interner_fini(&sheet->strings);
}

/** The size of the space, tab, line end or no-break space at @text. */
static size_t space_at(const char *text)
{
	return *text && strchr(" \t\r\n", *text) ? 1 : starts_with(text, "\xc2\xa0") ? 2 : 0;
}

struct error *sheet_add_cell(struct sheet *sheet, cell_list *cells, const char *text)
{
	AUTO_BUFFER struct buffer cell = {0};
	size_t trimmed = 0;
	while (*text) {
		size_t space = space_at(text);
		if (!space || cell.length)
			buffer_add_bytes(&cell, space ? " " : text, 1);
		trimmed = space ? trimmed : cell.length;
		TRY(import_check_length(trimmed));
		text += space ? space : 1;
	}
	buffer_truncate(&cell, trimmed);
	ARRAY_PUSH(cells, intern(&sheet->strings, buffer_text(&cell)));
	return NULL;
}

void sheet_add_row(struct sheet *sheet, uint32_t line, const cell_list *cells)
{
	bool is_blank = true;
	ARRAY_EACH(cell, cells)
		is_blank &= !(*cell)[strspn(*cell, "-:")];
	if (is_blank)
		return;
	struct sheet_row row = {line, cells->count, xcalloc(cells->count, sizeof(const char *))};
	memcpy(row.cells, cells->items, cells->count * sizeof(const char *));
	ARRAY_PUSH(&sheet->rows, row);
}

/** Other tools do not escape the bar in a name such as "operator|". */
static bool is_in_operator(const struct buffer *cell, const char *bar)
{
	const size_t longest = strlen("operator|");
	const char *end = buffer_text(cell) + (cell->length > longest ? cell->length - longest : 0);
	return (ends_with(end, "operator") || ends_with(end, "operator|")) && bar[1] &&
	       strchr("|=(<", bar[1]);
}

/** Read the cell at @at, up to the next bar. Returns where it ends. */
static const char *read_between_bars(const char *at, bool is_name, struct buffer *cell)
{
	for (; *at && (*at != '|' || (is_name && is_in_operator(cell, at))); at++) {
		at += *at == '\\' && at[1] && strchr(MARKDOWN_ESCAPES, at[1]);
		buffer_add_char(cell, *at);
	}
	return at;
}

/** Read the cell at @at, which may be quoted as RFC 4180 has it. Returns where it ends. */
static const char *read_delimited(const char *at, char separator, struct buffer *cell)
{
	at += strspn(at, " ");
	if (*at == '"') {
		for (at++; *at && (*at != '"' || at[1] == '"'); at++) {
			at += *at == '"';
			buffer_add_char(cell, *at);
		}
		at += *at == '"';
	}
	const char *end = strchrnul(at, separator);
	buffer_add_bytes(cell, at, (size_t)(end - at));
	return end;
}

static struct error *split_line(struct sheet *sheet, const char *at, cell_list *cells)
{
	bool has_bars = sheet->separator == '|';
	cells->count = 0;
	// The bars at a line's ends are optional.
	while (has_bars && space_at(at))
		at += space_at(at);
	at += has_bars && *at == '|';
	AUTO_BUFFER struct buffer cell = {0};
	do {
		buffer_truncate(&cell, 0);
		at = has_bars ? read_between_bars(at, !cells->count, &cell)
			      : read_delimited(at, sheet->separator, &cell);
		TRY(sheet_add_cell(sheet, cells, buffer_text(&cell)));
	} while (*at++);
	cells->count -= has_bars && !*cells->items[cells->count - 1];
	return NULL;
}

/** Set the sheet's separator if @line is a header with one of them. */
static void try_header(struct sheet *sheet, const char *line,
		       bool (*is_header)(const struct sheet_row *), cell_list *cells)
{
	for (const char *separator = "|\t;,"; *separator && strcasestr(line, "module");
	     separator++) {
		sheet->separator = *separator;
		struct error *error = split_line(sheet, line, cells);
		if (!error && is_header(&(struct sheet_row){0, cells->count, cells->items}))
			return;
		error_free(error);
	}
	sheet->separator = 0;
}

struct error *sheet_split(const char *text, bool (*is_header)(const struct sheet_row *),
			  struct sheet *sheet)
{
	AUTO_ARRAY cell_list cells = {0};
	for (uint32_t number = 1; *text; number++) {
		size_t length = strcspn(text, "\r\n");
		AUTO_FREE char *line = xstrndup(text, length);
		text += length + (starts_with(text + length, "\r\n") ? 2 : text[length] != '\0');
		if (!sheet->separator)
			try_header(sheet, line, is_header, &cells);
		if (!sheet->separator)
			continue;
		struct error *error = split_line(sheet, line, &cells);
		if (error)
			return error_wrap(error, "line %u", number);
		sheet_add_row(sheet, number, &cells);
	}
	return NULL;
}
