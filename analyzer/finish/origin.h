// Where an address comes from, in terms that are the same for every process. A raw file numbers its
// modules in its own way; an origin has a key that holds across the run.
#pragma once

#include "raw/reader.h"

enum origin_kind {
	ORIGIN_NOWHERE, // no module, or one that the file does not describe
	ORIGIN_MARK,
	ORIGIN_FILE,
	ORIGIN_KERNEL_HERE, // the leader's own boot
	ORIGIN_KERNEL_KEPT, // another, whose symbols the run keeps; addresses count from _stext
	ORIGIN_KERNEL_UNKNOWN,
};

struct origin {
	enum origin_kind kind;
	const char *key;
	struct raw_module recorded; // of a kept kernel, only its build
	uint64_t start;             // taken from the addresses
};

/** Of the module that @file calls @number. The strings are the file's. */
struct origin origin_of(struct raw_file *file, uint32_t number, const char *own_boot);

/** The address within @origin that the raw @location stands for. */
static inline uint64_t origin_address(const struct origin *origin, uint64_t location)
{
	bool nameless = origin->kind == ORIGIN_NOWHERE || origin->kind == ORIGIN_KERNEL_UNKNOWN;
	return nameless ? 0 : raw_location_address(location - origin->start);
}
