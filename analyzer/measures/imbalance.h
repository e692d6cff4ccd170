// How evenly each function's CPU time is spread over threads, ranks and hosts.
#pragma once

#include "compare/table.h"

/** The seconds are over all working threads, and are means over a variant's runs. */
struct imbalance {
	double min_s;
	double mean_s;
	double max_s;
	double max_rank_s; // for each worker of the slowest rank
	double max_host_s; // for each worker of the slowest host

	// These three are from the first run that has the function.
	const char *slowest;   // the thread; NULL if no worker ran the function
	uint32_t slowest_rank; // or NONE
	const char *slowest_host;
};

/**
 * Fill the zeroed @imbalances, which has an item for each table_row.number, from the recorded
 * @variant. Their texts are kept in @strings.
 */
struct error *imbalances_load(struct imbalance *imbalances, struct interner *strings,
			      const struct table *table, uint32_t variant);
