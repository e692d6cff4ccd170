#include "compare/import/own_json.h"

#include <jansson.h>

static const char *text_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static struct error *read_cell(const json_t *cell, struct imported_row *row)
{
	if (!json_is_object(cell) && !json_is_null(cell))
		return error_new("a cell is neither an object nor null");
	for (int column = 0; column < FIXED_COLUMNS; column++) {
		const json_t *value = json_object_get(cell, column_table[column].key);
		if (!value || json_is_null(value))
			continue;
		row->values[column] = json_number_value(value);
		if (!json_is_number(value) || !import_is_measurement(row->values[column]))
			return error_new("`%s` is not a measurement", column_table[column].key);
	}
	return NULL;
}

static struct error *read_function(const json_t *function, uint32_t number,
				   struct imported_table *table)
{
	struct imported_row shared = imported_row_new(number);
	shared.name = text_of(function, "name");
	shared.module = text_of(function, "module");
	shared.file = text_of(function, "file");
	double line = json_number_value(json_object_get(function, "line"));
	shared.line = line > 0 && line < NONE ? (uint32_t)line : 0;
	const json_t *cells = json_object_get(function, "cells");
	if (!shared.name || !shared.module || json_array_size(cells) != table->variants.count)
		return error_new("it needs a name, a module, and a cell for each variant");
	TRY(import_check_length(strlen(shared.name)));
	for (uint32_t variant = 0; variant < table->variants.count; variant++) {
		struct imported_row row = shared;
		TRY(read_cell(json_array_get(cells, variant), &row));
		import_add_row(table, variant, row);
	}
	return NULL;
}

struct error *own_json_read(const char *text, struct imported_table *table)
{
	const char *remedy = "Give a file as `--format json` wrote it.";
	json_error_t failure;
	json_auto_t *root = json_loads(text, JSON_DECODE_INT_AS_REAL, &failure);
	if (!root)
		return error_advise(error_new("line %d: %s", failure.line, failure.text), "%s",
				    remedy);
	const json_t *functions = json_object_get(root, "functions"), *entry;
	if (!json_is_array(functions) || json_number_value(json_object_get(root, "schema")) != 1)
		return error_advise(error_new("this JSON has no function table of schema 1"), "%s",
				    remedy);
	size_t index;
	json_array_foreach(json_object_get(root, "variants"), index, entry) {
		TRY(import_add_variant(table, text_of(entry, "name")));
		table->variants.items[index].wrong_answer =
			intern(&table->strings, text_of(entry, "wrong_answer"));
	}
	json_array_foreach(functions, index, entry) {
		struct error *error = read_function(entry, (uint32_t)index, table);
		if (error)
			return error_advise(error_wrap(error, "function %zu", index + 1), "%s",
					    remedy);
	}
	return NULL;
}
