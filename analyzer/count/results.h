// What the processes of a counting run have reported, added up.
#pragma once

#include "count/plan.h"

/** Zeroed, it is empty. */
struct count_results {
	uint64_t *counters;
	uint8_t statuses[COUNT_MAX_MODULES];    // the worst in any process
	double footprint_bytes[COUNT_MAX_MAPS]; // summed over the processes
	uint32_t processes;
	uint32_t silent_processes; // that began, and never reported
	uint32_t ranks;            // with distinct numbers
	uint64_t threads;
	uint32_t vector_bytes;
	const char *shortfall;    // why every count may be too low, or NULL
	struct count_roofs roofs; // zeroed if they were not measured
};

struct error *count_results_read(struct count_results *results, const struct counting *counting,
				 const char *folder);
void count_results_fini(struct count_results *results);
