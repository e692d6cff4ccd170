// Making variants of an imported table.
#pragma once

#include "compare/variants/variant.h"

/** Whether @path is a folder in which MAQAO has left function tables. */
bool folder_holds_tables(const char *path);

/** Add the variants of the file, or such folder, at @path. @name may be NULL. */
struct error *imported_variants_add(variant_list *variants, const char *name, const char *path);
