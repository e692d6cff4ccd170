// One raw file, as the leader hands it to a worker. worker_pool.h has the outline.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct pass_task {
	const char *file;
	uint64_t known_size; // see struct raw_reading
	bool known_intact;
	// In PASS_SCAN, the file's summary may stand for the rest. In PASS_AGGREGATE, it did.
	bool trusts_summary;
	bool is_thorough; // Every sample is parsed when the file is opened, so that all damage is
			  // found.
	// Only PASS_AGGREGATE uses `bin` and `origin_ns`; see time_axis.h.
	uint32_t bin;
	int64_t origin_ns;
};
