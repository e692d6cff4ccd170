// Reading the function tables that MAQAO and crossprof write, also as people save them again.
//
//	import.c	tells the kinds of file apart
//	sheet.c		splits text into rows of cells, and page.c does the same for HTML
//	header.c	finds what each column of a sheet holds, and rows.c reads the rest
//	own_json.c	reads crossprof's JSON
//	variants.c	makes variants of the result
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

/** Fill the zeroed @table. An error names the line. */
struct error *import_parse(const char *bytes, size_t size, struct imported_table *table);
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
