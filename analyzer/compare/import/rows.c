#include "compare/import/rows.h"

#include "base/text.h"
#include "compare/import/header.h"

#include <math.h>
#include <strings.h>

#define LAYOUT_REMEDY                                                                              \
	"A table has a line of Name, Module and the metrics, a line that repeats the variants "    \
	"under each metric, then a line for each function."

struct reader {
	const struct sheet *sheet;
	struct imported_table *table;
	struct header header;
	const struct sheet_row *end; // after the table's last row
	bool has_decimal_commas;

	// The fields below serve a table that has a row for each function and variant.
	struct interner variants;
	struct interner functions;
	struct map copies;  // how often {function, variant} has been seen, minus 1
	struct map numbers; // from {function, copy} to the first row that had it
};

static void reader_fini(struct reader *reader)
{
	free(reader->header.columns.items);
	interner_fini(&reader->variants);
	interner_fini(&reader->functions);
	map_fini(&reader->copies);
	map_fini(&reader->numbers);
}

static bool is_na(const char *cell)
{
	return !*cell || strcasecmp(cell, "NA") == 0 || strcasecmp(cell, "N/A") == 0;
}

/** The text of @row if it has only one cell that is not empty; else NULL. */
static const char *lone_cell(const struct sheet_row *row)
{
	const char *found = NULL;
	for (uint32_t i = 0; i < row->count; i++) {
		if (found && *row->cells[i])
			return NULL;
		found = found ? found : *row->cells[i] ? row->cells[i] : NULL;
	}
	return found;
}

/** Whether @text ends in two measurements, as does a row that has lost its separators. */
static bool ends_in_measurements(const char *text)
{
	const char *separators = " ,;|";
	AUTO_FREE char *words = xstrdup(text);
	uint32_t count = 0;
	for (char *rest = words, *word; (word = strsep(&rest, separators));)
		if (*word)
			count = is_na(word) || !word[strspn(word, "0123456789.")] ? count + 1 : 0;
	return count >= 2;
}

static bool is_marked_note(const char *text)
{
	return *text == '#' || starts_with(text, "- ");
}

/** Leave out the notes below the table, and the other views that follow it in Markdown. */
static void find_end(struct reader *reader, const struct sheet_row *first)
{
	reader->end = first;
	for (const struct sheet_row *row = first;
	     row < reader->sheet->rows.items + reader->sheet->rows.count; row++) {
		const char *text = lone_cell(row);
		if (text && reader->header.is_markdown && starts_with(text, "### "))
			return;
		if (!text || (!is_marked_note(text) && ends_in_measurements(text)))
			reader->end = row + 1;
	}
}

/** Commas are decimal if no number has a point, and not all of them could separate thousands. */
static bool find_decimal_commas(const struct reader *reader, const struct sheet_row *first)
{
	bool found = false;
	for (const struct sheet_row *row = first; row < reader->end; row++) {
		for (uint32_t i = 0; i < row->count && i < reader->header.columns.count; i++) {
			if (reader->header.columns.items[i].field >= FIXED_COLUMNS)
				continue;
			const char *cell = row->cells[i], *comma = strchr(cell, ',');
			if (strchr(cell, '.'))
				return false;
			found |= comma && (count_digits(comma + 1) != 3 || *cell == '0');
		}
	}
	return found;
}

static struct error *read_number(const struct reader *reader, const char *cell, double *value)
{
	if (is_na(cell))
		return NULL;
	AUTO_FREE char *text = xstrdup(cell);
	char *end = reader->has_decimal_commas ? strchr(text, ',') : NULL;
	if (end)
		*end = '.';
	*value = strtod(text, &end);
	if (!*end && !text[strspn(text, "0123456789.eE+-")] && import_is_measurement(*value))
		return NULL;
	return error_advise(error_new("`%.40s` is not a measurement", cell),
			    "Write numbers such as 1234.56, with one kind of decimal mark and "
			    "nothing between thousands, or NA.");
}

/** The cell of @field, or NULL. crossprof's CSV puts an apostrophe before what could be a formula.
 */
static const char *text_of(const struct reader *reader, const struct sheet_row *row, int field)
{
	ARRAY_EACH(column, &reader->header.columns) {
		if (column->field != field)
			continue;
		const char *cell = row->cells[column - reader->header.columns.items];
		return cell + (*cell == '\'' && cell[1] && strchr("=+-@ ", cell[1]));
	}
	return NULL;
}

/** Find the variant that @row names, and give @function the number that it has in the others. */
static struct error *place_row(struct reader *reader, const struct sheet_row *row,
			       struct imported_row *function, uint32_t *variant)
{
	struct imported_table *table = reader->table;
	const char *name = text_of(reader, row, FIELD_VARIANT);
	if (!*name)
		return error_new("this row names no variant");
	*variant = interner_number(&reader->variants, name);
	if (*variant == table->variants.count)
		TRY(import_add_variant(table, name));
	const char *wrong_answer = text_of(reader, row, FIELD_WRONG_ANSWER);
	if (wrong_answer && !is_na(wrong_answer))
		table->variants.items[*variant].wrong_answer =
			intern(&table->strings, wrong_answer);

	AUTO_FREE char *key = xformat("%s\n%s\n%s\n%u", function->name, function->module,
				      function->file ? function->file : "", function->line);
	uint32_t id = interner_number(&reader->functions, key);
	uint32_t copy = ++*map_at(&reader->copies, map_pair(id, *variant));
	uint32_t *number = map_at(&reader->numbers, map_pair(id, copy));
	function->number = *number = *number == NONE ? function->number : *number;
	return NULL;
}

static struct error *check_cells(const struct reader *reader, const struct sheet_row *row)
{
	uint32_t wanted = reader->header.columns.count, count = row->count;
	while (count > wanted && !*row->cells[count - 1])
		count--;
	if (row_is_header(row))
		return error_advise(error_new("a second table starts here"),
				    "Put each in a file of its own.");
	if (count == wanted && !lone_cell(row))
		return NULL;
	count = lone_cell(row) ? 1 : count;
	return error_advise(
		error_new("this row has %u cell%s, not %u", count, plural(count), wanted),
		"Separate a row's cells as the header's are, and write NA for no value. %s Start a "
		"note with #.",
		reader->sheet->separator == '|' ? "Write \\| for a bar in a name."
						: "Quote a name that holds the separator.");
}

static struct error *read_row(struct reader *reader, const struct sheet_row *row)
{
	TRY(check_cells(reader, row));
	struct imported_row function =
		imported_row_new((uint32_t)(row - reader->sheet->rows.items));
	function.name = text_of(reader, row, FIELD_NAME);
	function.module = text_of(reader, row, FIELD_MODULE);
	if (!*function.name || (!*function.module && strncasecmp(function.name, "total", 5) == 0))
		return error_advise(error_new("this row names no function"),
				    "If it is a row of totals, remove it.");
	const char *file = text_of(reader, row, FIELD_FILE),
		   *line = text_of(reader, row, FIELD_LINE);
	function.file = file && !is_na(file) ? file : NULL;
	function.line = line ? (uint32_t)strtoul(line, NULL, 10) : 0;
	uint32_t first_variant = 0, variants = reader->table->variants.count;
	if (reader->header.has_variants) {
		TRY(place_row(reader, row, &function, &first_variant));
		variants = 1;
	}

	AUTO_FREE struct imported_row *cells = xcalloc(variants, sizeof *cells);
	for (uint32_t variant = 0; variant < variants; variant++)
		cells[variant] = function;
	ARRAY_EACH(column, &reader->header.columns)
		if (column->field < FIXED_COLUMNS)
			TRY(read_number(reader, row->cells[column - reader->header.columns.items],
					&cells[column->variant].values[column->field]));
	for (uint32_t variant = 0; variant < variants; variant++)
		import_add_row(reader->table, first_variant + variant, cells[variant]);
	return NULL;
}

/** crossprof's Markdown names a lone variant only in the list below the table. */
static void name_lone_variant(const struct reader *reader)
{
	const char *mark = "- Variant ";
	struct imported_variant *variant = reader->table->variants.items;
	for (const struct sheet_row *row = reader->end;
	     !variant->name && row < reader->sheet->rows.items + reader->sheet->rows.count; row++) {
		const char *text = row->cells[0], *colon = strstr(text, ": ");
		if (starts_with(text, mark) && colon && colon > text + strlen(mark))
			variant->name = intern_format(&reader->table->strings, "%.*s",
						      (int)((size_t)(colon - text) - strlen(mark)),
						      text + strlen(mark));
	}
}

struct error *rows_read(const struct sheet *sheet, struct imported_table *table)
{
	AUTO(reader_fini) struct reader reader = {.sheet = sheet, .table = table};
	struct error *error = header_read(sheet, &reader.header, table);
	if (error)
		return error_advise(error_wrap(error, "line %u", reader.header.last_line),
				    LAYOUT_REMEDY);
	const struct sheet_row *first = sheet->rows.items + reader.header.rows;
	find_end(&reader, first);
	reader.has_decimal_commas = find_decimal_commas(&reader, first);
	for (const struct sheet_row *row = first; row < reader.end; row++) {
		const char *text = lone_cell(row);
		if (!(text && is_marked_note(text)) && (error = read_row(&reader, row)))
			return error_wrap(error, "line %u", row->line);
	}
	if (reader.header.is_markdown)
		name_lone_variant(&reader);
	return NULL;
}
