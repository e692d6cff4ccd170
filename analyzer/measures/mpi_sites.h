// Time in MPI by the call that the application made, and by its caller, from the call paths.
// With --messages, the same rows have calls and bytes.
#pragma once

#include "measures/messages.h"

/** The numbers are totals over the ranks, and means over a variant's runs. */
struct mpi_counts {
	double calls;
	double bytes;         // NAN if some call's are not known
	double fetched_bytes; // likewise
	double calls_by_size[SIZE_CLASSES];
	double timed_s; // NAN unless all its calls were timed
	double waiting_s;
};

/** The numbers are means over a variant's runs. */
struct mpi_cell {
	struct mpi_counts *counts; // NULL if its calls were not counted
	bool is_present;           // The call paths have time in it.
	double time_s;
	double coverage_pct;
	double cpu_s;

	// These three are CPU seconds over ranks.
	double min_s;
	double mean_s;
	double max_s;
	uint32_t max_rank; // in the first run that has the site; or NONE
};

struct mpi_site {
	const char *call;
	const char *caller;     // NULL for the call from anywhere
	struct mpi_cell *cells; // by variant
};

struct mpi_sites {
	ARRAY(struct mpi_site) all;
	uint32_t variants;
	struct interner strings;
};

/** Fill the zeroed @sites. Call mpi_sites_fini() whatever the result. */
struct error *mpi_sites_load(struct mpi_sites *sites, const struct table *table,
			     const struct messages *messages);
void mpi_sites_fini(struct mpi_sites *sites);
