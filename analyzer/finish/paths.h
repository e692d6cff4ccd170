// Call paths, summed over threads and merged by common prefix. Each worker has those of its files,
// and the leader those of the run.
#pragma once

#include "base/wire.h"
#include "finish/address_table.h"
#include "names/category.h"
#include "symbols/resolver.h"

struct path_node {
	uint32_t parent; // an earlier node, or NONE
	uint32_t address;
	// The address in the outermost MPI call, or failing that where the path enters MPI. It is
	// NONE outside MPI.
	uint32_t mpi_call;
	uint32_t mpi_caller; // the address from which the path enters MPI, or NONE
	uint8_t category;
	uint8_t own_category; // of the code at its address
	uint8_t mpi_phase;
	bool complete;      // the path reaches back to its thread's start
	bool in_region;     // the path has passed through the OpenMP runtime
	bool has_left_libc; // the path has come past the code that starts a thread
	bool idles;         // the thread is spinning for want of work
	uint64_t self_ns;
};

/** To make an empty tree, zero it and set `infos`. */
struct paths {
	const struct address_info *infos;
	ARRAY(struct path_node) nodes;
	struct map by_step; // maps {parent, address} to a node
	// Most steps from a node go where the last did. That is kept apart, so that it fits in a
	// cache.
	ARRAY(struct last_step {
		uint32_t address;
		uint32_t node;
	})
	last_steps; // by 1 + the parent
};

/** Free the contents of @paths, and leave it ready for reuse. */
void paths_fini(struct paths *paths);

/** The slow part of paths_step(). */
uint32_t paths_find(struct paths *paths, uint32_t parent, uint32_t address);

/** The node for @address below @parent, which is NONE for a root. */
static inline uint32_t paths_step(struct paths *paths, uint32_t parent, uint32_t address)
{
	uint32_t from = parent + 1;
	if (from < paths->last_steps.count && paths->last_steps.items[from].address == address)
		return paths->last_steps.items[from].node;
	return paths_find(paths, parent, address);
}

void paths_pack(const struct paths *paths, struct buffer *out);
void paths_merge(struct paths *paths, struct cursor *packed);

/**
 * Renumber the nodes depth first and by address, so that the order in which they were added does
 * not matter. No node may be added afterwards.
 */
void paths_sort(struct paths *paths);

/**
 * Give each anonymous OpenMP region that still has no parent function the one that forks it, if all
 * call paths agree on that.
 */
void paths_find_parents(const struct paths *paths, const struct resolver *resolver);
