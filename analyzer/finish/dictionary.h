// What the workers of the second pass know of each address. It is one block of bytes that is read
// in place, so that threads share it and a broadcast needs no unpacking.
#pragma once

#include "base/buffer.h"
#include "base/interner.h"
#include "profile/profile.h"

#define DICTIONARY_MAX_ORIGINS 65536

enum mpi_phase {
	MPI_PHASE_NONE,
	MPI_PHASE_INIT,
	MPI_PHASE_FINALIZE,
};

struct meaning {
	uint32_t frame;
	uint8_t category; // of the code by itself
	uint8_t mpi_phase;
	uint8_t role; // of a thread that starts here
	bool is_mpi_call : 1;
	bool is_mark : 1;
};

struct dictionary {
	struct dictionary_sizes {
		uint64_t slots;
		uint64_t has_mpi_phases;
		uint32_t addresses;
		uint32_t frames;
		uint32_t unsampled; // these two are addresses
		uint32_t unknown_kernel;
	} sizes;
	struct map addresses; // from raw_location(the number of an origin's key, an address in it)
	const struct meaning *meanings; // by address
	struct interner keys;
};

void dictionary_pack(const struct dictionary *dictionary, struct buffer *out);

/** @packed must outlive it. */
void dictionary_init(struct dictionary *dictionary, const struct buffer *packed);
void dictionary_fini(struct dictionary *dictionary);
