// The table in which the workers of the second pass look up each address of a raw file, to find its
// frame and its category. The leader packs it into one block of bytes that is read in place, so
// that threads can share it and MPI ranks need not unpack it.
//
// In finish/, an "address" of type uint32_t is an index into the resolver's list of addresses.
#pragma once

#include "base/buffer.h"
#include "base/interner.h"
#include "names/runtimes.h"
#include "profile/profile.h"

#define MAX_ORIGINS 65536

struct address_info {
	uint32_t frame;
	uint8_t category; // of the code itself, whoever called it
	uint8_t mpi_phase;
	uint8_t role; // of a thread that starts here
	bool is_mpi_call : 1;
	bool in_kernel : 1;
	bool yields : 1; // The code gives up the CPU, as a loop that waits does.
	bool polls : 1;  // it is where a maths library's thread looks for work; see idle_pools.h
	// it stands for the missing part of an incomplete or too deep path
	bool is_mark : 1;
};

/** What the samples at one location of a raw file need of its address, in few bytes. */
struct located {
	uint32_t address;
	uint32_t frame : 28;
	uint32_t own : 4; // its own category, or OWN_KERNEL
};

struct address_table {
	struct address_table_sizes {
		uint64_t slots;
		uint64_t has_mpi_phases;
		uint64_t longest_thread_ns; // the most CPU time that a thread of the run has
		uint64_t step_ns;           // of the timeline
		uint64_t steps;
		uint64_t has_short_processes; // see short_threads.h
		uint64_t has_waits;
		uint64_t barrier; // the address that takes sleep in OpenMP barriers, if has_waits
		uint32_t addresses;
		uint32_t frames;
		uint32_t unsampled;      // the address that takes `unsampled` time
		uint32_t unknown_kernel; // the address that takes kernel time without a symbol
	} sizes;
	// Maps raw_location(an origin's number in `keys`, an offset in that origin) to an address.
	struct map addresses;
	const struct address_info *infos; // by address
	struct interner keys;             // the keys of the origins
};

void address_table_pack(const struct address_table *table, struct buffer *out);

/** The table points into @packed, which must outlive it. */
void address_table_init(struct address_table *table, const struct buffer *packed);
void address_table_fini(struct address_table *table);
