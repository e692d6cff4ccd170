// What the processes of a counting run have reported, added up.
#pragma once

#include "count/plan.h"

/** Zeroed, it is empty. */
struct count_results {
	uint64_t *counters;
	uint8_t statuses[COUNT_MAX_MODULES];    // the worst in any process
	double footprint_bytes[COUNT_MAX_MAPS]; // summed over the processes
	uint32_t processes;
	uint32_t silent_processes; // processes that began, and never reported
	uint32_t ranks;            // with distinct numbers
	uint64_t threads;
	uint64_t exec_forks; // forks that started another program, which are not among the threads
	uint32_t vector_bytes;
	struct map samples; // how many there are of each count_sample, by count_sample_key()
	bool lacks_samples; // Some thread was not sampled from its start to its end.
	bool has_forks;
	uint64_t cpu_ns;          // of all processes but the forks
	uint64_t wall_ns;         // of the longest
	const char *shortfall;    // why every count may be too low, or NULL
	struct count_roofs roofs; // zeroed if they were not measured
};

static inline uint64_t count_sample_key(uint32_t module, enum count_sample_kind kind,
					uint64_t address)
{
	return (uint64_t)module << 56 | (uint64_t)kind << 48 | address;
}

/** Read the reports in @folder, and refuse the functions whose copies were not installed. */
struct error *count_results_read(struct count_results *results, struct counting *counting,
				 const char *folder);
void count_results_fini(struct count_results *results);
