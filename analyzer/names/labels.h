// The labels that crossprof makes up for rows. They are parsed again when its tables are imported:
//
//	solve [omp heat.c:40]	an OpenMP region
//	solve [omp]		all regions of a function, where they cannot be lined up
//	{lambda at heat.cpp:12}	a lambda
//	pack or unpack		functions whose identical code was folded into one copy
//	init (mesh.c)		a function with a namesake in another file
//	init (#2)		one of several that not even their files tell apart
#pragma once

#include "base/interner.h"

#define REGION_MARK " [omp"
#define LAMBDA_MARK "{lambda at "
#define TWIN_MARK " or "
#define NUMBER_MARK " (#"

/** The label of one region. @parent and @file may be NULL. The caller frees the result. */
char *label_of_region(const char *parent, const char *file, uint32_t line);
char *label_of_all_regions(const char *parent);

/** Where the part that names a region starts in @label, or NULL. */
const char *label_region_part(const char *label);

struct label_parts {
	const char *name;             // without the " (FILE)" suffix
	const char *file;             // from a region's label or from that suffix; or NULL
	uint32_t line;                // of a region, or 0
	bool is_namesake;             // the label had that suffix
	const char *lambda_signature; // or NULL
};

/** Split @label into its parts, which are interned in @strings. */
struct label_parts label_parse(const char *label, struct interner *strings);
