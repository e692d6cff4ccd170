// Numbers for keys, in the order in which the keys were first seen. Storage is reserved up front,
// but touched only as keys come. Zeroed memory is empty.
#pragma once

#include "raw_format.h"

#include <stdbool.h>

struct numbering {
	uint64_t base;    // the keys that the file has from before the last numbering_restart()
	uint32_t count;   // of keys
	uint32_t written; // the keys that the file has
	uint32_t slot_count;
	uint16_t slots[2 * RAW_MAX_NUMBERED]; // 1 + the number of a key
	uint64_t keys[RAW_MAX_NUMBERED];
};

/** The number of @key, counted from the base. The caller ensures that there is room. */
uint16_t numbering_add(struct numbering *numbering, uint64_t key);

/** Forget the keys. Later ones get numbers that follow those written. */
void numbering_restart(struct numbering *numbering);
