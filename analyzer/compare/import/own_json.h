// Reading the function table back from what `--format json` wrote.
#pragma once

#include "compare/import/imported_table.h"

struct error *own_json_read(const char *text, struct imported_table *table);
