// A table as it was read, whatever its layout. import.h has the outline.
#pragma once

#include "base/error.h"
#include "base/interner.h"
#include "compare/cell.h"

#define IMPORT_MAX_SIZE ((size_t)64 << 20)
#define IMPORT_MAX_VARIANTS 1000

/** One function in one variant. */
struct imported_row {
	const char *name;
	const char *module;
	const char *file; // or NULL
	uint32_t line;    // in that file, or 0
	uint32_t number;  // the same in each variant that the table has this function for
	double values[FIXED_COLUMNS]; // NAN for NA
};

struct imported_variant {
	const char *name;         // NULL if the file does not say
	const char *wrong_answer; // or NULL
	ARRAY(struct imported_row) rows;
};

struct imported_table {
	struct interner strings;
	ARRAY(struct imported_variant) variants;
};

void import_fini(struct imported_table *table);

// The functions below serve the readers of each layout.

/** Append a variant. @name may be NULL. */
struct error *import_add_variant(struct imported_table *table, const char *name);

/** A row in which every value is NA. */
struct imported_row imported_row_new(uint32_t number);

/** Append a copy of @row to @variant, unless all its values are NA. */
void import_add_row(struct imported_table *table, uint32_t variant, struct imported_row row);

/** Refuse a name or other text of @length bytes if that is past the limit. */
struct error *import_check_length(size_t length);

static inline bool import_is_measurement(double value)
{
	return value >= 0 && value < 1e15;
}
