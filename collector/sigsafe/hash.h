#pragma once

#include <stdint.h>

/** Fibonacci hashing of @key to one of @slots, a power of two. */
static inline uint32_t hash_slot(uint64_t key, uint32_t slots)
{
	return (uint32_t)(key * 0x9e3779b97f4a7c15ull >> (64 - __builtin_ctz(slots)));
}
