// A worker's part in the first pass (see worker_pool.h): summarising a raw file and listing the
// addresses that it refers to.
//
// An answer holds a struct file_totals, the file's facts and the key of its executable's origin.
// Then come the origins, each with the addresses that this worker has not reported before.
#pragma once

#include "base/buffer.h"
#include "raw/reader.h"

struct file_totals {
	uint64_t size;
	uint64_t damaged_bytes;
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t paused_ns;
	uint64_t cpu_ns;
	uint64_t longest_thread_ns;
	uint64_t samples;
	struct raw_usage usage;
	uint32_t threads;
	uint32_t end; // raw_end
	uint32_t end_detail;
	bool truncated;
	bool is_from_summary; // Only the file's tail was read.
	bool has_unseen_threads;
};

struct file_totals file_totals_of(const struct raw_file *file);

/** The addresses that one worker has reported so far. It starts out zeroed. */
struct scan {
	struct interner keys;
	ARRAY(struct map) reported;   // addresses, by the number of their origin's key
	struct location_cache recent; // some of those, with that number for a module
};

void scan_fini(struct scan *scan);

/** Write the @answer for @file. The keys of @locations are those beside its dictionary's. */
void scan_file(struct scan *scan, struct raw_file *file, const struct map *locations,
	       const char *own_boot, struct buffer *answer);
