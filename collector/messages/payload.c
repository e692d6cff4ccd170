#include "messages/payload.h"

#include "messages/frees.h"
#include "messages/groups.h"
#include "messages/library.h"

/** A call that has succeeded. Arguments are referred to by their places. */
struct reading {
	struct store *store;
	struct payload *payload;
	const mpi_word *arguments;
	unsigned flags;
};

static inline int64_t count_at(const struct reading *reading, int place)
{
	mpi_word value = reading->arguments[place];
	return reading->flags & LARGE ? (int64_t)value : (int)value;
}

static inline int64_t count_in(const struct reading *reading, int place, int index)
{
	mpi_word array = reading->arguments[place];
	return reading->flags & LARGE ? ((const int64_t *)array)[index]
				      : ((const int *)array)[index];
}

/** The type is not asked about unless there are items, since it may then be a null one. */
static inline uint64_t size_of(const struct reading *reading, int64_t count, mpi_word type)
{
	int64_t size = 0;
	if (count <= 0)
		return 0;
	if (handle_hold(reading->store, HELD_TYPE, handle_of(type)) &&
	    mpi.Type_size_x(handle_of(type), &size) == 0 && size >= 0)
		return (uint64_t)count * (uint64_t)size;
	reading->payload->is_unknown = true;
	return 0;
}

/** The bytes of the count at @place, and of the type that follows it. */
static inline uint64_t bytes_at(const struct reading *reading, int place)
{
	return size_of(reading, count_at(reading, place), reading->arguments[place + 1]);
}

static inline struct group *group_at(const struct reading *reading, int place,
				     enum group_owner owner)
{
	mpi_word handle = handle_of(reading->arguments[place]);
	return handle_hold(reading->store, HELD_GROUP, handle)
		       ? group_find(reading->store, handle, owner)
		       : NULL;
}

static inline bool is_in_place(const struct reading *reading)
{
	return reading->arguments[0] == mpi.in_place;
}

/** Add @bytes for the peer @rank of @group. Without a group, the partner has no rank. */
static inline void add_piece(const struct reading *reading, struct group *group, int rank,
			     enum message_route route, uint64_t bytes)
{
	struct payload *payload = reading->payload;
	payload->pieces[payload->count++] = (struct piece){
		group ? group_world_rank(reading->store, group, rank) : MESSAGE_NO_RANK, route,
		bytes};
}

/** The places of a send's arguments. The type follows the count, and the rank follows that. */
static inline uint64_t read_send(const struct reading *reading, int count, int communicator,
				 uint64_t partitions)
{
	int rank = (int)reading->arguments[count + 2];
	if (rank == mpi.no_process)
		return 0;
	uint64_t bytes = partitions * bytes_at(reading, count);
	reading->payload->is_to_partner = true;
	add_piece(reading, group_at(reading, communicator, OWNER_COMMUNICATOR), rank,
		  ROUTE_POINT_TO_POINT, bytes);
	return bytes;
}

/** Some items of the type at @type, which a one-sided call sends or fetches. */
struct items {
	int64_t count;
	int type;
};

static uint64_t read_one_sided(const struct reading *reading, int target, int window,
			       struct items sent, struct items fetched)
{
	int rank = (int)reading->arguments[target];
	if (rank == mpi.no_process)
		return 0;
	uint64_t sent_bytes = size_of(reading, sent.count, reading->arguments[sent.type]);
	uint64_t fetched_bytes = size_of(reading, fetched.count, reading->arguments[fetched.type]);
	// MPI may return at once from a call without data, and leave its target unchecked.
	struct group *group =
		sent_bytes || fetched_bytes ? group_at(reading, window, OWNER_WINDOW) : NULL;
	if (sent_bytes)
		add_piece(reading, group, rank, ROUTE_PUT, sent_bytes);
	if (fetched_bytes)
		add_piece(reading, group, rank, ROUTE_GET, fetched_bytes);
	return reading->flags & FETCHES ? fetched_bytes : sent_bytes;
}

static uint64_t read_window(const struct reading *reading, enum shape shape)
{
	const struct items none = {0}, one = {1, 2};
	if (shape == SHAPE_FETCH_AND_OP)
		return read_one_sided(reading, 3, 6,
				      handle_of(reading->arguments[5]) == mpi.no_op ? none : one,
				      one);
	if (shape == SHAPE_SWAP) // It sends the new value, and the one to compare with.
		return read_one_sided(reading, 4, 6, (struct items){2, 3}, (struct items){1, 3});
	struct items origin = {count_at(reading, 1), 2};
	if (shape == SHAPE_GET_ACCUMULATE)
		return read_one_sided(reading, 6, 11,
				      handle_of(reading->arguments[10]) == mpi.no_op ? none
										     : origin,
				      (struct items){count_at(reading, 4), 5});
	int window = shape == SHAPE_PUT ? 7 : 8;
	return reading->flags & FETCHES ? read_one_sided(reading, 3, window, none, origin)
					: read_one_sided(reading, 3, window, origin, none);
}

static uint64_t sum_counts(const struct reading *reading, int counts, int length, int type)
{
	int64_t total = 0;
	for (int i = 0; i < length; i++)
		total += count_in(reading, counts, i);
	return size_of(reading, total, reading->arguments[type]);
}

/** The bytes of an all-to-all or a neighbourhood collective for its destination @index. */
static uint64_t piece_bytes(const struct reading *reading, enum shape shape, int index,
			    uint64_t *item_size)
{
	bool has_lists = shape == SHAPE_ALLTOALLV || shape == SHAPE_ALLTOALLW;
	int counts = !is_in_place(reading) ? 1 : has_lists ? 5 : 4;
	int64_t count = has_lists ? count_in(reading, counts, index) : count_at(reading, counts);
	mpi_word type = reading->arguments[counts + (has_lists ? 2 : 1)];
	if (count <= 0)
		return 0;
	if (shape == SHAPE_ALLTOALLW)
		return size_of(reading, count, handle_at(type, (size_t)index));
	if (!*item_size)
		*item_size = size_of(reading, 1, type);
	return (uint64_t)count * *item_size;
}

static uint64_t read_pieces(const struct reading *reading, enum shape shape, struct group *group)
{
	struct payload *payload = reading->payload;
	bool to_neighbours = reading->flags & NEIGHBOURS;
	if (to_neighbours && !group_find_neighbours(reading->store, group)) {
		payload->is_unknown = true;
		return 0;
	}
	uint64_t total = 0, item_size = 0, count = 0, largest = 0;
	for (int i = 0; i < (to_neighbours ? group->neighbour_count : group->peers); i++) {
		int rank = to_neighbours ? group->neighbours[i] : i;
		uint64_t bytes =
			rank == mpi.no_process ? 0 : piece_bytes(reading, shape, i, &item_size);
		if (bytes && count++ < MESSAGE_MOST_PIECES)
			payload->pieces[count - 1] = (struct piece){rank, ROUTE_COLLECTIVE, bytes};
		total += bytes;
		largest = bytes > largest ? bytes : largest;
	}
	if (count > MESSAGE_MOST_PIECES)
		add_piece(reading, NULL, 0, ROUTE_COLLECTIVE, total);
	for (uint32_t i = 0; count <= MESSAGE_MOST_PIECES && i < count; i++)
		add_piece(reading, group, payload->pieces[i].rank, ROUTE_COLLECTIVE,
			  payload->pieces[i].bytes);
	// A gather among neighbours is given one buffer for all of them.
	return shape == SHAPE_ALLGATHER || shape == SHAPE_ALLGATHERV ? largest : total;
}

static bool is_root(const struct group *group, mpi_word root)
{
	return (int)root == (group->is_inter ? mpi.root : group->rank);
}

/** In an inter-communicator, only the group that lacks the root sends to it. */
static bool sends_to_root(mpi_word root)
{
	return (int)root >= 0;
}

/** A rank's part in a gather. In place, it is described by the arguments for receiving. */
static uint64_t own_part(const struct reading *reading, const struct group *group, bool varies)
{
	if (!is_in_place(reading))
		return bytes_at(reading, 1);
	return varies ? size_of(reading, count_in(reading, 4, group->rank), reading->arguments[6])
		      : bytes_at(reading, 4);
}

static uint64_t read_collective(const struct reading *reading, enum shape shape)
{
	static const uint8_t communicators[] = {
		[SHAPE_BARRIER] = 0,   [SHAPE_BCAST] = 4,          [SHAPE_REDUCE] = 6,
		[SHAPE_ALLREDUCE] = 5, [SHAPE_REDUCE_SCATTER] = 5, [SHAPE_REDUCE_BLOCK] = 5,
		[SHAPE_GATHER] = 7,    [SHAPE_GATHERV] = 8,        [SHAPE_SCATTER] = 7,
		[SHAPE_SCATTERV] = 8,  [SHAPE_ALLGATHER] = 6,      [SHAPE_ALLGATHERV] = 7,
		[SHAPE_ALLTOALL] = 6,  [SHAPE_ALLTOALLV] = 8,      [SHAPE_ALLTOALLW] = 8,
	};
	int place = communicators[shape];
	struct group *group = group_at(reading, place, OWNER_COMMUNICATOR);
	reading->payload->group = group;
	reading->payload->is_unknown = !group && shape != SHAPE_BARRIER;
	if (!group || shape == SHAPE_BARRIER)
		return 0;
	if (reading->flags & NEIGHBOURS)
		return read_pieces(reading, shape, group);
	mpi_word root = reading->arguments[place - 1]; // if the call has one
	switch (shape) {
	case SHAPE_BCAST:
		return is_root(group, root) ? bytes_at(reading, 1) : 0;
	case SHAPE_REDUCE:
		return sends_to_root(root) ? bytes_at(reading, 2) : 0;
	case SHAPE_ALLREDUCE:
		return bytes_at(reading, 2);
	case SHAPE_REDUCE_SCATTER:
		return sum_counts(reading, 2, group->size, 3);
	case SHAPE_REDUCE_BLOCK:
		return (uint64_t)group->size * bytes_at(reading, 2);
	case SHAPE_GATHER:
	case SHAPE_GATHERV:
		return sends_to_root(root) ? own_part(reading, group, shape == SHAPE_GATHERV) : 0;
	case SHAPE_SCATTER:
		return is_root(group, root) ? (uint64_t)group->peers * bytes_at(reading, 1) : 0;
	case SHAPE_SCATTERV:
		return is_root(group, root) ? sum_counts(reading, 1, group->peers, 3) : 0;
	case SHAPE_ALLGATHER:
	case SHAPE_ALLGATHERV:
		return own_part(reading, group, shape == SHAPE_ALLGATHERV);
	default:
		return read_pieces(reading, shape, group);
	}
}

static inline uint64_t read_bytes(const struct reading *reading, enum shape shape)
{
	switch (shape) {
	case SHAPE_SEND:
		return read_send(reading, 1, 5, 1);
	case SHAPE_SENDRECV:
		return read_send(reading, 1, 10, 1);
	case SHAPE_REPLACE:
		return read_send(reading, 1, 7, 1);
	case SHAPE_PARTITIONED:
		return read_send(reading, 2, 6, (uint64_t)(int)reading->arguments[1]);
	case SHAPE_BARRIER ... SHAPE_ALLTOALLW:
		return read_collective(reading, shape);
	case SHAPE_PUT ... SHAPE_SWAP:
		return read_window(reading, shape);
	case SHAPE_FILE:
		return bytes_at(reading, 2);
	case SHAPE_FILE_AT:
		return bytes_at(reading, 3);
	default:
		return 0;
	}
}

void payload_find(struct store *store, const struct call *call, const mpi_word *arguments)
{
	struct payload *payload = &store->payload;
	payload->count = 0;
	payload->is_unknown = payload->is_to_partner = false;
	payload->bytes =
		read_bytes(&(struct reading){store, payload, arguments, call->flags}, call->shape);
}
