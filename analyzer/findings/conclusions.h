// What the ranking means, in sentences: who leads, why, what is still open, and what was set aside.
#pragma once

#include "base/text.h"
#include "compare/table.h"

/** Add the sentences that follow the ranking, with function names of at most @name_columns. */
void conclusions_add(const struct table *table, size_t name_columns, string_list *sentences);
