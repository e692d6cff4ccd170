#include "compare/import/imported_table.h"

#include "base/text.h"

#include <math.h>

void import_fini(struct imported_table *table)
{
	ARRAY_EACH(variant, &table->variants)
		free(variant->rows.items);
	free(table->variants.items);
	interner_fini(&table->strings);
}

struct error *import_add_variant(struct imported_table *table, const char *name)
{
	if (table->variants.count == IMPORT_MAX_VARIANTS)
		return error_new("there are more variants than the limit of %d",
				 IMPORT_MAX_VARIANTS);
	ARRAY_PUSH(&table->variants,
		   (struct imported_variant){.name = intern(&table->strings, name)});
	return NULL;
}

struct imported_row imported_row_new(uint32_t number)
{
	struct imported_row row = {.number = number};
	for (int column = 0; column < FIXED_COLUMNS; column++)
		row.values[column] = NAN;
	return row;
}

void import_add_row(struct imported_table *table, uint32_t variant, struct imported_row row)
{
	bool present = false;
	for (int column = 0; column < FIXED_COLUMNS; column++)
		present |= !isnan(row.values[column]);
	if (!present)
		return;
	// MAQAO's names for an unknown function and for the program become ours.
	row.name = intern(&table->strings,
			  strcmp(row.name, "Unknown function") ? row.name : NAME_UNKNOWN_FUNCTION);
	row.module = intern(&table->strings, strcmp(row.module, "exec") ? row.module : NAME_BINARY);
	row.file = intern(&table->strings, row.file);
	ARRAY_PUSH(&table->variants.items[variant].rows, row);
}

struct error *import_check_length(size_t length)
{
	return length <= MAX_NAME_LENGTH
		       ? NULL
		       : error_new("a name is longer than the limit of %d bytes", MAX_NAME_LENGTH);
}
