// How two variants differ in their compilers, their flags and their variables.
//
// Flags are taken from the debug data, and from the sweep's variables, since clang's debug data
// seldom has them.
#pragma once

#include "compare/table.h"

struct settings_difference {
	bool has_other_compiler;
	string_list removed; // flags, "FLAGS for FILE", and NAME=VALUE
	string_list added;
};

/** What must be done to the settings of @from to get those of @to. */
struct settings_difference settings_difference(const struct table *table, uint32_t from,
					       uint32_t to);
void settings_difference_fini(struct settings_difference *difference);

/** Whether adding the space-separated @words makes all of @difference. */
bool settings_differ_by(const struct settings_difference *difference, const char *words);
