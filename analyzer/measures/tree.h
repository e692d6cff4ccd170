// The call paths of all variants as one tree, under the names of the function table.
//
// Runtimes differ in their insides, so those are left out: a path ends at its MPI call, and goes
// straight from a function to its parallel region. What starts a thread is left out too, and a
// region's workers hang under the path that started it.
#pragma once

#include "base/map.h"
#include "compare/table.h"

struct tree_node {
	uint32_t parent; // an earlier node; NONE for the root, which is the first
	uint32_t name;
};

struct tree {
	uint32_t variants;
	ARRAY(struct tree_node) nodes;
	ARRAY(struct tree_name {
		const char *text;
		const char *module; // or NULL
	})
	names;
	ARRAY(double) self_s; // as Time; by node, then by variant
	struct map by_step;
	struct map name_by_key;
	struct interner strings;
};

/** Fill the zeroed @tree. Variants without paths have no time in it. */
struct error *tree_build(struct tree *tree, const struct table *table);
void tree_fini(struct tree *tree);
