// The run's call paths, summed over threads and merged by common prefix.
#pragma once

#include "finish/category.h"
#include "symbols/resolver.h"

enum mpi_phase {
	MPI_PHASE_NONE,
	MPI_PHASE_INIT,
	MPI_PHASE_FINALIZE,
};

struct path_node {
	uint32_t parent; // an earlier node, or NONE
	uint32_t address;
	uint32_t mpi_call; // the node where the path enters MPI, or NONE
	uint8_t category;
	uint8_t mpi_phase;
	bool complete; // it reaches its thread's start
	uint64_t self_ns;
};

/** Zeroed, it is empty. */
struct paths {
	ARRAY(struct path_node) nodes;
	struct map by_step; // from {parent, address}
	struct map category_by_function;
};

void paths_fini(struct paths *paths);

/** The node for @address below @parent. A root is @complete unless it is a mark. */
uint32_t paths_step(struct paths *paths, const struct resolver *resolver, uint32_t parent,
		    uint32_t address, bool complete);

/** The category of @address by itself. */
enum category paths_category(struct paths *paths, const struct resolver *resolver,
			     uint32_t address);

/** Give each anonymous region that still has no parent the one that every path agrees on. */
void paths_find_parents(const struct paths *paths, const struct resolver *resolver);
