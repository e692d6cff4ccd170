// An open-addressed hash table from 64-bit keys to indexes. Zeroed, it is empty.
#pragma once

#include "base/memory.h"

struct map {
	struct map_slot {
		uint64_t key;
		uint32_t value;
		bool used;
	} * slots;
	size_t count;
	size_t capacity;
};

#define AUTO_MAP AUTO(map_fini)

void map_fini(struct map *map);

/** NONE if absent. */
uint32_t map_get(const struct map *map, uint64_t key);

/** Where @key's value is, NONE at first. Valid until the next call on this map. */
uint32_t *map_at(struct map *map, uint64_t key);

static inline uint64_t map_pair(uint32_t a, uint32_t b)
{
	return (uint64_t)a << 32 | b;
}
