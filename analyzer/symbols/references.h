// Which code takes the address of a function, or calls it. An OpenMP region is handed to the
// runtime by the function that it was written in, so this finds the parent of an anonymous one
// whether or not that call was ever sampled.
#pragma once

#include "base/map.h"
#include "symbols/binary.h"

struct reference {
	uint32_t target; // the value that the map gives for it
	uint64_t site;
};

typedef ARRAY(struct reference) reference_list;

/** Find the references to the addresses that are the keys of @targets. */
void references_find(const struct binary *binary, const struct map *targets, reference_list *found);
