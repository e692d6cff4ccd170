// What `crossprof count` adds to a profile: the work that a second run did, and the machine's
// roofs.
#pragma once

#include "base/memory.h"
#include "base/warning.h"
#include "profile/mix.h"

/** The work of one frame without its inlined calls, or of one loop; over all threads. */
struct profile_work {
	uint32_t frame;
	uint64_t address; // of a loop, as its own row has it; else 0
	bool counted;
	const char *reason; // why it was not counted, or why some count may be too low; or NULL
	uint64_t flops;
	uint64_t bytes_loaded;
	uint64_t bytes_stored;
	uint64_t instructions;
	uint64_t arithmetic[MIX_SVE + 1]; // instructions, by their width
	uint64_t calls;                   // `calls`, `iterations` and `entries` may be UNKNOWN.
	uint64_t iterations;
	uint64_t entries;
	uint64_t footprint_bytes; // the memory that the busiest loop used on a host; 0 if unknown
	uint64_t fetched_bytes;   // an estimate of what its hot loops brought in from memory
	uint64_t dirtied_bytes;   // of what they had written back to it
	uint64_t streamed_bytes;  // and of what they brought into the first cache
	uint64_t arithmetic_ns;   // the least CPU time of its arithmetic under the run's own roofs
	bool lacks_flops;         // Many flops may be missing.
	bool lacks_bytes;         // Many bytes may be missing.
	bool is_masked;           // The counts may be too high, as when lanes are switched off.
	bool may_lack_flops;      // A few may be missing.
	bool is_other_work;       // The counting run did other work here than the recorded one.
};

typedef ARRAY(struct profile_work) work_list;

enum memory_level {
	LEVEL_L1,
	LEVEL_L2,
	LEVEL_L3,
	LEVEL_MEMORY,
	LEVELS,
};

/** The best rates of some threads of one host together. What was not measured is 0. */
struct profile_roofs {
	const char *host; // or NULL
	uint64_t threads;
	uint64_t instructions_per_s[MIX_SVE + 1]; // of FMAs, by width
	uint64_t scalar_flops_per_s;              // in double precision, as is the next
	uint64_t vector_flops_per_s;
	uint64_t bytes_per_s[LEVELS]; // of a triad
	uint64_t read_bytes_per_s; // of memory that is only read; 0 where traffic was not estimated
	uint64_t updated_bytes_per_s; // of memory that is read and written back
	uint64_t cache_bytes[LEVEL_MEMORY];
};

/** Zeroed, the run was not counted. */
struct profile_counting {
	const char *command; // NULL if it was not
	uint64_t wall_ns;
	struct profile_roofs roofs;
	work_list frames;
	work_list loops;
	warning_list warnings;
};
