// What each column of a sheet holds, according to its header. These layouts are known:
//
//	Name, Module, then metrics	`oneview`, if the next row repeats the variants under each
//	Name, Module, METRIC: VARIANT	crossprof's Markdown, which omits a lone variant's name
//	name, module, variant, keys	crossprof's CSV, with a row for each function and variant
//	function_name, module, keys	MAQAO's lprof_functions.csv, which has one variant
#pragma once

#include "compare/import/imported_table.h"
#include "compare/import/sheet.h"

/** What a column may hold besides the measurements of `enum column`. */
enum field {
	FIELD_NAME = FIXED_COLUMNS,
	FIELD_MODULE,
	FIELD_FILE,
	FIELD_LINE,
	FIELD_VARIANT,
	FIELD_WRONG_ANSWER,
	FIELD_IGNORED,
};

struct header_column {
	int field; // an enum column or an enum field
	uint32_t variant;
};

struct header {
	ARRAY(struct header_column) columns;
	uint32_t rows;      // the rows of the sheet that the header takes
	bool has_variants;  // in a column, so that they are not known before the rows are read
	bool is_markdown;   // crossprof's, in which other views may follow
	uint32_t last_line; // the last line that was read, for errors
};

bool row_is_header(const struct sheet_row *row);

/** Fill the zeroed @header, and add the variants that it names to @table. */
struct error *header_read(const struct sheet *sheet, struct header *header,
			  struct imported_table *table);
