// What the ranking means, in sentences: who leads, why, what is still open, and what was set aside.
#pragma once

#include "base/text.h"
#include "compare/table.h"

/**
 * Add the sentences that follow the ranking, with function names of at most @name_columns. If
 * @is_brief, they are only those that bear on which variant to use.
 */
void conclusions_add(const struct table *table, size_t name_columns, bool is_brief,
		     string_list *sentences);
