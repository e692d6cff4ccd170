#include "compare/import/header.h"

#include "base/text.h"

#include <strings.h>

#define WRONG_MARK " (WRONG)"

/** Compare the first @length bytes of @cell with @title, which may be NULL, but for case and
 * spaces. */
static bool has_title(const char *cell, size_t length, const char *title)
{
	for (const char *end = cell + length; title; cell++, title++) {
		while (cell < end && *cell == ' ')
			cell++;
		title += strspn(title, " ");
		if (cell == end || strncasecmp(cell, title, 1) != 0)
			return cell == end && !*title;
	}
	return false;
}

static uint32_t find_cell(const struct sheet_row *row, const char *title)
{
	for (uint32_t i = 0; i < row->count; i++)
		if (has_title(row->cells[i], strlen(row->cells[i]), title))
			return i;
	return NONE;
}

static bool has_keys(const struct sheet_row *row)
{
	return find_cell(row, "function_name") != NONE || find_cell(row, "coverage_pct") != NONE;
}

bool row_is_header(const struct sheet_row *row)
{
	uint32_t name = find_cell(row, "name"), module = find_cell(row, "module");
	// Other views of crossprof's have some of the function table's keys.
	if (find_cell(row, "coverage_pct") != NONE)
		return name != NONE && module != NONE && find_cell(row, "max_time_s") != NONE;
	if (find_cell(row, "function_name") != NONE)
		return module != NONE;
	return name != NONE && module == name + 1 && row->count > module + 1;
}

static int field_of_title(const char *cell, size_t length)
{
	for (int column = 0; column < FIXED_COLUMNS; column++)
		if (has_title(cell, length, column_table[column].title) ||
		    has_title(cell, length, column_table[column].maqao_title))
			return column;
	return FIELD_IGNORED;
}

static int field_of_key(const char *cell)
{
	static const struct {
		const char *key;
		int field;
	} others[] = {
		{"name", FIELD_NAME},          {"module", FIELD_MODULE},
		{"file", FIELD_FILE},          {"line", FIELD_LINE},
		{"variant", FIELD_VARIANT},    {"wrong_answer", FIELD_WRONG_ANSWER},
		{"function_name", FIELD_NAME}, // as MAQAO calls it
	};
	// MAQAO's later versions have each figure with inc_ and with exc_.
	cell += strncasecmp(cell, "inc_", 4) == 0 ? 4 : 0;
	for (int column = 0; column < FIXED_COLUMNS; column++)
		if (strcasecmp(cell, column_table[column].key) == 0 ||
		    (column_table[column].maqao_key &&
		     strcasecmp(cell, column_table[column].maqao_key) == 0))
			return column;
	for (size_t i = 0; i < COUNT_OF(others); i++)
		if (strcasecmp(cell, others[i].key) == 0)
			return others[i].field;
	return FIELD_IGNORED;
}

static void add_column(struct header *header, int field, uint32_t variant)
{
	ARRAY_PUSH(&header->columns, (struct header_column){field, variant});
}

/** The cells of @row up to its last that is not empty. */
static uint32_t used_cells(const struct sheet_row *row)
{
	uint32_t count = row->count;
	while (!*row->cells[count - 1])
		count--;
	return count;
}

static struct error *read_keys(const struct sheet_row *row, struct header *header,
			       struct imported_table *table)
{
	for (uint32_t i = 0, count = used_cells(row); i < count; i++)
		add_column(header, field_of_key(row->cells[i]), 0);
	header->has_variants = find_cell(row, "variant") != NONE;
	return header->has_variants ? NULL : import_add_variant(table, NULL);
}

/** The length of METRIC in "METRIC: VARIANT", or 0 if @cell is not of that form. */
static size_t metric_length(const char *cell)
{
	const char *colon = strstr(cell, ": ");
	size_t length = colon ? (size_t)(colon - cell) : 0;
	return field_of_title(cell, length) != FIELD_IGNORED ? length : 0;
}

static struct error *read_markdown(const struct sheet_row *row, struct header *header,
				   struct imported_table *table)
{
	header->is_markdown = true;
	AUTO_INTERNER struct interner labels = {0};
	for (uint32_t i = header->columns.count, count = used_cells(row); i < count; i++) {
		const char *cell = row->cells[i];
		size_t length = metric_length(cell);
		if (!length) {
			add_column(header, FIELD_IGNORED, 0);
			continue;
		}
		const char *label = cell + length + strlen(": ");
		uint32_t variant = interner_number(&labels, label);
		add_column(header, field_of_title(cell, length), variant);
		if (variant < table->variants.count)
			continue;
		bool is_wrong = ends_with(label, WRONG_MARK);
		AUTO_FREE char *name =
			xstrndup(label, strlen(label) - (is_wrong ? strlen(WRONG_MARK) : 0));
		TRY(import_add_variant(table, name));
		if (is_wrong)
			table->variants.items[variant].wrong_answer =
				"The table marks it as wrong.";
	}
	return NULL;
}

/** List the cells of @row from @first on that are not empty, since editors pad rows. */
static void list_filled(const struct sheet_row *row, uint32_t first, cell_list *cells)
{
	for (uint32_t i = first; i < row->count; i++)
		if (*row->cells[i])
			ARRAY_PUSH(cells, row->cells[i]);
}

/** Whether @row, the one after the titles, is a function's and not the line of variants. */
static bool is_function(const struct sheet_row *row, const struct header *header, uint32_t metrics)
{
	uint32_t first = header->columns.count;
	if (used_cells(row) != first + metrics || row_is_header(row))
		return false;
	const char *module = row->cells[first - 1];
	return *module && !count_digits(module) &&
	       (count_digits(row->cells[first]) || strcmp(row->cells[first], "NA") == 0) &&
	       (metrics == 1 || find_cell(row, module) == first - 1) &&
	       row->cells[first - 2] != row->cells[first];
}

static struct error *read_variants(const struct sheet_row *row, const struct header *header,
				   uint32_t metrics, struct imported_table *table)
{
	AUTO_ARRAY cell_list names = {0};
	// A spreadsheet may repeat the text of a cell that spans both rows.
	list_filled(row, row_is_header(row) ? header->columns.count : 0, &names);
	uint32_t variants = names.count / metrics;
	bool repeats = variants && names.count % metrics == 0;
	for (uint32_t i = variants; repeats && i < names.count; i++)
		repeats = names.items[i] == names.items[i - variants];
	if (!repeats)
		return error_new("this line does not repeat the variants' names under each of the "
				 "%u metrics",
				 metrics);
	for (uint32_t i = 0; i < variants; i++)
		TRY(import_add_variant(table, names.items[i]));
	return NULL;
}

static struct error *read_titles(const struct sheet *sheet, struct header *header,
				 struct imported_table *table)
{
	const struct sheet_row *row = sheet->rows.items;
	while (header->columns.count < find_cell(row, "name"))
		add_column(header, FIELD_IGNORED, 0);
	add_column(header, FIELD_NAME, 0);
	add_column(header, FIELD_MODULE, 0);
	if (metric_length(row->cells[header->columns.count]))
		return read_markdown(row, header, table);

	// A title that spans its variants' columns is followed by empty cells, or by copies.
	AUTO_ARRAY cell_list titles = {0};
	list_filled(row, header->columns.count, &titles);
	uint32_t metrics = 0;
	ARRAY_EACH(title, &titles)
		if (!metrics || *title != titles.items[metrics - 1])
			titles.items[metrics++] = *title;
	bool has_coverage = find_cell(row, column_table[COLUMN_COVERAGE].title) != NONE;
	if (!metrics || !has_coverage)
		return NULL;

	header->is_markdown = sheet->rows.count == 1 || is_function(row + 1, header, metrics);
	if (header->is_markdown) {
		TRY(import_add_variant(table, NULL));
	} else {
		header->last_line = row[header->rows++].line;
		TRY(read_variants(row + 1, header, metrics, table));
	}
	for (uint32_t i = 0; i < metrics; i++)
		for (uint32_t variant = 0; variant < table->variants.count; variant++)
			add_column(header, field_of_title(titles.items[i], strlen(titles.items[i])),
				   variant);
	return NULL;
}

struct error *header_read(const struct sheet *sheet, struct header *header,
			  struct imported_table *table)
{
	const struct sheet_row *row = sheet->rows.items;
	header->rows = 1;
	header->last_line = row->line;
	TRY(has_keys(row) ? read_keys(row, header, table) : read_titles(sheet, header, table));

	header->last_line = row->line;
	AUTO_MAP struct map seen = {0};
	ARRAY_EACH(column, &header->columns) {
		uint32_t *uses = map_at(&seen, map_pair((uint32_t)column->field, column->variant));
		if (*uses != NONE && column->field < FIXED_COLUMNS)
			return error_new("the column `%s` is there twice",
					 has_keys(row) ? column_table[column->field].key
						       : column_table[column->field].title);
		*uses = 1;
	}
	if (map_get(&seen, map_pair(COLUMN_COVERAGE, 0)) == NONE)
		return error_new("there is no column `%s`",
				 has_keys(row) ? column_table[COLUMN_COVERAGE].maqao_key
					       : column_table[COLUMN_COVERAGE].title);
	return NULL;
}
