// The names that compilers give to the functions outlined from OpenMP regions and tasks.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct region_name {
	const char *parent; // its symbol, within the region's; empty for an anonymous region
	size_t parent_length;
	uint32_t line;   // where the name gives the directive's
	bool fortran;    // only a Fortran compiler spells it so
	bool entry_line; // the line table at its entry gives the directive's line
};

/** Whether @symbol names a region. @region may be NULL. */
bool region_parse(const char *symbol, struct region_name *region);
