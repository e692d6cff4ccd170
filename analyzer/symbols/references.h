// Finding the code that calls a function or takes its address. The function that contains an OpenMP
// region passes the region's address to the runtime, so this finds the parent of an anonymous
// region even if that call was never sampled.
#pragma once

#include "base/map.h"
#include "symbols/binary.h"

struct reference {
	uint32_t target; // the value that the map of targets has for the address
	uint64_t site;
};

typedef ARRAY(struct reference) reference_list;

/** Find the references to the addresses that are the keys of @targets. */
void references_find(const struct binary *binary, const struct map *targets, reference_list *found);

/** Where the function in @range jumps to, if that is all that it does; else 0. */
uint64_t references_only_jump(const struct binary *binary, struct range range);
