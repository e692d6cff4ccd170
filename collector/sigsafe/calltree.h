// Call paths seen by one thread since its last flush, merged by common prefix.
// Storage is reserved up front; a full tree refuses new paths. Zeroed memory is empty.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CALLTREE_CAPACITY 4096
#define CALLTREE_MAX_DEPTH 512

/** Nodes are numbered from 1, parents before children. */
struct calltree_node {
	uint64_t location;
	uint64_t weight_ns : 48; // of the paths that end here: up to 78 hours between flushes
	uint64_t parent : 16;    // 0 for an outermost frame
	uint32_t first_ms; // when those paths were first and last seen, since the process started
	uint32_t last_ms;
};

struct calltree {
	uint32_t count;
	uint32_t last_depth;
	uint16_t last_path[CALLTREE_MAX_DEPTH]; // the nodes of the last path, outermost first
	uint16_t slots[2 * CALLTREE_CAPACITY];
	struct calltree_node nodes[CALLTREE_CAPACITY];
};

/**
 * Charge @weight_ns to @path, which has 1 to CALLTREE_MAX_DEPTH frames, innermost first. Returns
 * false if the tree is full.
 */
bool calltree_add(struct calltree *tree, const uint64_t *path, size_t depth, uint64_t weight_ns,
		  uint32_t time_ms);
void calltree_clear(struct calltree *tree);
