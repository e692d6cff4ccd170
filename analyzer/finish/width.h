// A host's share of the run's width: the most workers alive at once, capped by their CPUs.
#pragma once

#include "base/memory.h"
#include "raw_format.h"

struct width_event {
	uint64_t time_ns;
	int change;
};

/** Zeroed, it has no workers. */
struct width {
	ARRAY(struct width_event) events;
	uint8_t cpus[RAW_MAX_CPUS / 8];
};

void width_fini(struct width *width);
void width_add_worker(struct width *width, uint64_t start_ns, uint64_t end_ns,
		      const uint8_t *affinity, size_t affinity_size);
/** *@workers is the same without the cap. */
uint64_t width_value(struct width *width, uint64_t *workers);
