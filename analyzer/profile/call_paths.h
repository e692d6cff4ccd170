// A profile's call paths, summed over threads, and each process's time in MPI calls.
#pragma once

#include "profile/rows.h"

/** Zeroed, it is empty. */
struct call_paths {
	string_list files;
	ARRAY(struct address_row) addresses;
	ARRAY(struct path_row) nodes;
};

/** @profile is the one that was loaded from @path. */
struct error *call_paths_load(struct call_paths *paths, const char *path,
			      const struct profile *profile);
/** Load the paths on which workers were blocked, as call_paths_load() does the sampled ones. Each
 * ends in the blocking call. */
struct error *call_paths_load_waits(struct call_paths *paths, const char *path,
				    const struct profile *profile);
void call_paths_fini(struct call_paths *paths);

struct mpi_call_time {
	uint32_t call;   // a frame
	uint32_t caller; // a frame, or NONE
	uint64_t ns;
};

typedef ARRAY(struct mpi_call_time) mpi_call_list;

/** Receives one process's MPI calls. @rank is NONE for a process without one. */
typedef void mpi_calls_visitor(uint32_t rank, const mpi_call_list *calls, void *argument);
struct error *mpi_calls_visit(const char *path, const struct profile *profile,
			      mpi_calls_visitor *visit, void *argument);
