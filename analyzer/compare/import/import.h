// Reading the function tables that MAQAO and crossprof write, also as people save them again.
//
//	import.c	tells the kinds of file apart
//	sheet.c		splits text into rows of cells, and page.c does the same for HTML
//	header.c	finds what each column of a sheet holds, and rows.c reads the rest
//	own_json.c	reads crossprof's JSON
//	variants.c	makes variants of the result
#pragma once

#include "compare/import/imported_table.h"

/** Fill the zeroed @table. An error names the line. */
struct error *import_parse(const char *bytes, size_t size, struct imported_table *table);
