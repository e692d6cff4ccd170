// Reading the functions of a sheet. No row is passed over unless it is plainly a note.
#pragma once

#include "compare/import/imported_table.h"
#include "compare/import/sheet.h"

/** @sheet starts with a row that row_is_header() accepts. An error names the line. */
struct error *rows_read(const struct sheet *sheet, struct imported_table *table);
