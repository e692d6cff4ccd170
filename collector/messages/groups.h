// What a thread knows of communicators and windows. A rank is translated when it is first used, so
// memory grows with a rank's partners and not with the job. MPI gives a freed handle out again, so
// freeing one makes every thread forget it.
#pragma once

#include "messages/store.h"

enum group_owner {
	OWNER_COMMUNICATOR,
	OWNER_WINDOW,
};

/** The fields after `owner` are those of a communicator. */
struct group {
	mpi_word handle;
	unsigned epoch;
	enum group_owner owner;
	bool is_inter;
	int rank;
	int size;
	int peers; // the ranks that can be sent to: the remote ones of an inter-communicator

	// These are found when they are first needed.
	uint64_t signature;
	int neighbour_count; // negative until then
	int neighbour_capacity;
	int *neighbours;
};

/** The group of @handle, which MPI has just accepted. It is NULL if that cannot be had. */
struct group *group_find(struct store *store, mpi_word handle, enum group_owner owner);

void group_forget(mpi_word handle);
void groups_forget_all(void);

/** The rank in MPI_COMM_WORLD of @group's peer @rank, or MESSAGE_NO_RANK. */
int group_world_rank(struct store *store, struct group *group, int rank);

/**
 * A number that is the same in all ranks of @group, and seldom in another group; or 0. It is made
 * from a few of the ranks, since translating all takes Open MPI the square of their number.
 */
uint64_t group_signature(struct store *store, struct group *group);

/** Find the ranks that a neighbourhood collective sends to, in the order of its buffer. */
bool group_find_neighbours(struct store *store, struct group *group);
