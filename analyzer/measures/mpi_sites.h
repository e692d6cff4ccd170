// Time in MPI by the call that the application made, and by its caller, from the call paths.
#pragma once

#include "compare/table.h"

/** The numbers are means over a variant's runs. */
struct mpi_cell {
	bool is_present;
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
	struct interner strings;
};

/** Fill the zeroed @sites. Call mpi_sites_fini() whatever the result. */
struct error *mpi_sites_load(struct mpi_sites *sites, const struct table *table);
void mpi_sites_fini(struct mpi_sites *sites);
