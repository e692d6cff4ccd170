#include "messages/groups.h"

#include "messages/library.h"
#include "sigsafe/hash.h"

// Handles share these counts of their freeing. A collision only costs a new translation.
#define EPOCHS 256
static atomic_uint epochs[EPOCHS];

struct member {
	unsigned epoch;
	int world_rank;
};

void group_forget(mpi_word handle)
{
	epochs[hash_slot(handle, EPOCHS)]++;
}

void groups_forget_all(void)
{
	for (size_t i = 0; i < EPOCHS; i++)
		epochs[i]++;
}

static __attribute__((noinline)) bool describe(struct group *group)
{
	int is_inter = false;
	if (mpi.Comm_test_inter(group->handle, &is_inter) ||
	    mpi.Comm_rank(group->handle, &group->rank) ||
	    mpi.Comm_size(group->handle, &group->size))
		return false;
	group->is_inter = is_inter;
	group->peers = group->size;
	group->signature = 0;
	group->neighbour_count = -1;
	return !is_inter || mpi.Comm_remote_size(group->handle, &group->peers) == 0;
}

struct group *group_find(struct store *store, mpi_word handle, enum group_owner owner)
{
	struct group *group =
		store_entry(store, handle, entry_tag(ENTRY_GROUP, owner), sizeof *group);
	unsigned epoch = epochs[hash_slot(handle, EPOCHS)] + 1;
	if (!group || group->epoch == epoch)
		return group;
	group->handle = handle;
	group->owner = owner;
	if (owner == OWNER_COMMUNICATOR && !describe(group))
		return NULL;
	group->epoch = epoch;
	return group;
}

static __attribute__((noinline)) int translate(const struct group *group, int rank)
{
	if (mpi.world_has_ended)
		return MESSAGE_NO_RANK;
	int (*get_peers)(mpi_word, mpi_word *) = group->owner == OWNER_WINDOW ? mpi.Win_get_group
						 : group->is_inter ? mpi.Comm_remote_group
								   : mpi.Comm_group;
	int saved_errno = errno, world_rank = MESSAGE_NO_RANK;
	// Our processors are little-endian, so a handle that is an int fills a word's lower half.
	mpi_word peers = 0, world = 0;
	if (get_peers(group->handle, &peers) == 0) {
		if (mpi.Comm_group(mpi.world, &world) == 0) {
			mpi.Group_translate_ranks(peers, 1, &rank, world, &world_rank);
			mpi.Group_free(&world);
		}
		mpi.Group_free(&peers);
	}
	errno = saved_errno;
	return world_rank >= 0 ? world_rank : MESSAGE_NO_RANK;
}

int group_world_rank(struct store *store, struct group *group, int rank)
{
	if (!mpi.has_world || rank < 0 ||
	    (group->owner == OWNER_COMMUNICATOR && rank >= group->peers))
		return MESSAGE_NO_RANK;
	if (group->handle == mpi.world)
		return rank;
	struct member *member = store_entry(
		store, (uintptr_t)group, entry_tag(ENTRY_MEMBER, (uint64_t)rank), sizeof *member);
	if (member && member->epoch != group->epoch)
		*member = (struct member){group->epoch, translate(group, rank)};
	return member ? member->world_rank : MESSAGE_NO_RANK;
}

uint64_t group_signature(struct store *store, struct group *group)
{
	if (group->signature || group->is_inter)
		return group->signature;
	const int ranks[] = {0, 1 % group->size, group->size / 2, group->size - 1};
	uint64_t signature = (uint64_t)group->size;
	for (size_t i = 0; i < sizeof ranks / sizeof *ranks; i++) {
		int world_rank = group_world_rank(store, group, ranks[i]);
		if (world_rank == MESSAGE_NO_RANK)
			return 0;
		signature = (signature ^ signature >> 29) * 0x9e3779b97f4a7c15ull +
			    (uint64_t)world_rank;
	}
	return group->signature = signature * 0xbf58476d1ce4e5b9ull | 1;
}

static bool make_room(struct store *store, struct group *group, int count)
{
	if (count < group->neighbour_capacity)
		return true;
	int *room = store_allocate(store, (2 * (size_t)count + 1) * sizeof *room);
	if (room) {
		group->neighbours = room;
		group->neighbour_capacity = 2 * count + 1;
	}
	return room;
}

// Each of these three returns the number of neighbours, or -1.

static int list_cartesian(struct store *store, struct group *group)
{
	int dimensions = 0;
	if (mpi.Cartdim_get(group->handle, &dimensions) || !make_room(store, group, 2 * dimensions))
		return -1;
	int *pair = group->neighbours;
	for (int axis = 0; axis < dimensions; axis++, pair += 2)
		if (mpi.Cart_shift(group->handle, axis, 1, &pair[0], &pair[1]))
			return -1;
	return 2 * dimensions;
}

static int list_graph(struct store *store, struct group *group)
{
	int count = 0;
	if (mpi.Graph_neighbors_count(group->handle, group->rank, &count) ||
	    !make_room(store, group, count) ||
	    mpi.Graph_neighbors(group->handle, group->rank, count, group->neighbours))
		return -1;
	return count;
}

static int list_distributed(struct store *store, struct group *group)
{
	int sources = 0, count = 0, is_weighted = false;
	if (mpi.Dist_graph_neighbors_count(group->handle, &sources, &count, &is_weighted) ||
	    !make_room(store, group, 2 * (sources + count)))
		return -1;
	// The destinations come first. The other three lists are not needed.
	int *weights = group->neighbours + count, *from = weights + count;
	return mpi.Dist_graph_neighbors(group->handle, sources, from, from + sources, count,
					group->neighbours, weights)
		       ? -1
		       : count;
}

bool group_find_neighbours(struct store *store, struct group *group)
{
	int topology = 0;
	if (group->neighbour_count < 0 && mpi.Topo_test(group->handle, &topology) == 0 &&
	    topology > 0)
		group->neighbour_count = topology == mpi.cartesian ? list_cartesian(store, group)
					 : topology == mpi.graph   ? list_graph(store, group)
								   : list_distributed(store, group);
	return group->neighbour_count >= 0;
}
