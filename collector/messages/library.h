// The process's MPI: its constants, the functions that we ask, and how calls reach the wrappers.
//
// As with libc (see interpose/redirect.h), no wrapper is exported under MPI's name. The library's
// own symbols are changed to give out the wrappers, and so are the references that are bound to it.
// So we sit just above the library: below every language binding, and below other PMPI tools in
// whatever order they were loaded. A function that this MPI lacks stays absent for programs that
// test for it, and an MPI that is not recognised is left as it is.
//
// That happens while the loader relocates the collector, since other tools look up MPI's functions
// in their constructors. For an MPI that is loaded later, it happens in MPI_Init.
#pragma once

#include "message_format.h"
#include "messages/calls.h"
#include "sigsafe/module.h"

#include <stdbool.h>
#include <sys/types.h>

// clang-format off
#define MPI_QUERIES(X) \
	X(Cart_shift, mpi_word, int, int, int *, int *) X(Cartdim_get, mpi_word, int *) \
	X(Comm_group, mpi_word, mpi_word *) X(Comm_rank, mpi_word, int *) X(Comm_remote_group, mpi_word, mpi_word *) \
	X(Comm_remote_size, mpi_word, int *) X(Comm_size, mpi_word, int *) X(Comm_test_inter, mpi_word, int *) \
	X(Dist_graph_neighbors, mpi_word, int, int *, int *, int, int *, int *) \
	X(Dist_graph_neighbors_count, mpi_word, int *, int *, int *) \
	X(Graph_neighbors, mpi_word, int, int, int *) X(Graph_neighbors_count, mpi_word, int, int *) \
	X(Group_free, mpi_word *) X(Group_translate_ranks, mpi_word, int, const int *, mpi_word, int *) \
	X(Query_thread, int *) X(Topo_test, mpi_word, int *) X(Type_size_x, mpi_word, int64_t *) X(Win_get_group, mpi_word, mpi_word *)
// clang-format on

#define QUERY_MEMBER(name, ...) int (*name)(__VA_ARGS__);

struct mpi_library {
	_Atomic enum message_state state;
	bool has_pointers; // Handles are pointers, as in Open MPI, and not ints, as in MPICH.
	bool has_world;    // MPI_Init has returned. A program with sessions need never call it.
	bool has_threads;  // Several threads may be in MPI at once.
	bool is_wanted; // The process is being measured. In any other, the wrappers count nothing.
	atomic_bool world_has_ended; // MPI_Finalize has returned, but a session may go on.
	pid_t starter;               // the process that started MPI
	int world_rank;
	int world_size;

	mpi_word handle_mask;
	mpi_word world;
	mpi_word no_op;
	mpi_word in_place;
	int no_process;
	int root;
	int cartesian;
	int graph;

	MPI_QUERIES(QUERY_MEMBER)
};

extern struct mpi_library mpi;

/** The handle in the argument @value, without the bits that are not defined. */
static inline mpi_word handle_of(mpi_word value)
{
	return value & mpi.handle_mask;
}

/** Element @index of the array of handles at @array. */
static inline mpi_word handle_at(mpi_word array, size_t index)
{
	return mpi.has_pointers ? ((const mpi_word *)array)[index]
				: ((const uint32_t *)array)[index];
}

/**
 * Wrap the process's MPI, if one is loaded and that has not been done. Hold the I/O lock, if the
 * collector has started. This calls nothing outside our library.
 */
void library_wrap(void);

/** Note that the program has started MPI: by MPI_Init if it @has_world, and else by a session. */
void library_note_start(bool has_world);

enum code_role {
	CODE_PROGRAM,
	CODE_BETWEEN, // a language binding or a PMPI tool, which passes the program's call on
	CODE_MPI,     // MPI itself, whose calls are parts of another
};

/** What the code at @address in @module is to @call. @module may be NULL. */
enum code_role library_role_of(const struct module *module, uintptr_t address,
			       const struct call *call);
