// The file in which a process that was recorded with --messages leaves its counts, once, as it
// ends. Its name is that of the raw file, followed by MESSAGE_SUFFIX.
//
// The file starts with MESSAGE_MAGIC and a raw_checksum() of the rest, as little-endian words of 32
// bits. Each record then has a type, a length and a payload. Numbers and strings are written as in
// the raw file. Readers skip unknown types and trailing fields.
#pragma once

#include <stdint.h>

#define MESSAGE_MAGIC 0x47534d58u // "XMSG"
#define MESSAGE_SUFFIX ".messages"
#define MESSAGE_HEADER_SIZE 8

/** Each comment lists a payload. A rank is written plus one, with 0 for none. */
enum message_record {
	// State, rank in MPI_COMM_WORLD, its size.
	MESSAGE_PROCESS = 1,
	// The same as that of RAW_MODULE.
	MESSAGE_MODULE = 2,
	// The call's name, the caller's location, flags, bytes, the number of size classes, the
	// calls in each.
	MESSAGE_SITE = 3,
	// Rank, route, messages, bytes.
	MESSAGE_PARTNER = 4,
	// Key, ranks, the number of sampled durations, those durations.
	MESSAGE_SERIES = 5,
	// The places of a site and of a series in the file, calls, their elapsed time.
	MESSAGE_TIMING = 6,
};

enum message_state {
	MESSAGES_NO_MPI = 0, // The process did not start MPI through a shared library.
	MESSAGES_COUNTED = 1,
	MESSAGES_UNKNOWN_MPI = 2,
	MESSAGES_NOT_WRAPPED = 3, // Some calls could have gone past the wrappers.
	MESSAGES_NO_MEMORY = 4,
	MESSAGE_STATES,
};

enum message_site_flags {
	MESSAGE_SITE_FETCHES = 1,     // The bytes are those that the call asks for.
	MESSAGE_SITE_LACKS_BYTES = 2, // Some call's bytes could not be found.
	MESSAGE_SITE_TO_PARTNER = 4,  // The call sends to one rank, or starts such a request.
};

/** How data reaches a partner. */
enum message_route {
	ROUTE_POINT_TO_POINT,
	ROUTE_PUT,
	ROUTE_GET,        // The data flows from the partner.
	ROUTE_COLLECTIVE, // an all-to-all or a neighbourhood collective
	MESSAGE_ROUTES,
};

/** The rank of a partner that has none in MPI_COMM_WORLD, or that is one of too many to list. */
#define MESSAGE_NO_RANK (-1)

/**
 * A collective's partners are listed up to this many. Beyond that the matrix would be full, would
 * grow with the square of the job, and would say only that all ranks talk to all.
 */
#define MESSAGE_MOST_PIECES 256

/** Class 0 is for no bytes, and class N for up to 2^(N-1). The last takes all that are larger. */
#define MESSAGE_SIZE_CLASSES 48

static inline unsigned message_size_class(uint64_t bytes)
{
	unsigned size_class =
		bytes < 2 ? (unsigned)bytes : 65u - (unsigned)__builtin_clzll(bytes - 1);
	return size_class < MESSAGE_SIZE_CLASSES ? size_class : MESSAGE_SIZE_CLASSES - 1;
}

// A series is the calls of one synchronising collective, of one size, in one group of ranks. Every
// rank of the group sees them in the same order, and keeps the durations of the same ones: one from
// each block of calls. Blocks begin with a length of 1, which doubles after every
// MESSAGE_BLOCKS_PER_DOUBLING of them.
#define MESSAGE_BLOCKS_PER_DOUBLING 32
#define MESSAGE_MOST_BLOCKS 768

static inline uint64_t message_block_length(uint32_t block)
{
	return 1ull << block / MESSAGE_BLOCKS_PER_DOUBLING;
}
