// The time that each variant pays to the allocator, the OpenMP runtime and subnormal numbers, by
// the line of the program that incurs it.
#pragma once

#include "compare/table.h"
#include "names/overheads.h"

struct overhead_site {
	enum overhead overhead;
	uint32_t variant;
	const char *name;            // as "file.c:12"; NULL without debug data
	const struct table_row *row; // of the function, or NULL

	// The program's function that the line calls, or NULL. That function incurs the overhead by
	// a jump at its end, and so is in no path.
	const struct table_row *callee_row;

	const char *producer; // or NULL
	bool is_fortran;
	double cpu_s; // the mean over the runs that were read
};

/** A zeroed struct overheads is empty. */
struct overheads {
	ARRAY(struct overhead_site) sites;
	struct interner strings;
};

/** Variants without call paths, and stretches of runs, have no sites. */
struct error *overheads_load(struct overheads *overheads, const struct table *table);
void overheads_fini(struct overheads *overheads);

double overheads_cpu_s(const struct overheads *overheads, uint32_t variant, enum overhead overhead);

/** The CPU time of @variant in the routines of the reference BLAS, as a mean over its runs. */
double reference_blas_cpu_s(const struct table *table, uint32_t variant);
