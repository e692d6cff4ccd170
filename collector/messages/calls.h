// The table of the MPI calls that are counted.
#pragma once

#include <stdint.h>

/** An argument of an MPI call. The upper half of one that holds an int is not defined. */
typedef uintptr_t mpi_word;

#define MOST_WORDS 13

/** A shape is a list of arguments, and the way in which they give the bytes. See payload.c. */
enum shape {
	SHAPE_PLAIN, // The call has no data to send.
	SHAPE_INIT,
	SHAPE_SESSION,
	SHAPE_FINALIZE,
	SHAPE_END_SESSION, // The call frees the session's communicators.
	SHAPE_FREE_GROUP,  // The call frees a communicator or a window.
	SHAPE_FREE_TYPE,   // The call is only watched, and not counted.
	SHAPE_FREE_REQUEST,
	SHAPE_START,
	SHAPE_STARTALL,

	SHAPE_SEND,
	SHAPE_SENDRECV,
	SHAPE_REPLACE,
	SHAPE_PARTITIONED,

	SHAPE_BARRIER,
	SHAPE_BCAST,
	SHAPE_REDUCE,
	SHAPE_ALLREDUCE,
	SHAPE_REDUCE_SCATTER,
	SHAPE_REDUCE_BLOCK,
	SHAPE_GATHER,
	SHAPE_GATHERV,
	SHAPE_SCATTER,
	SHAPE_SCATTERV,
	SHAPE_ALLGATHER,
	SHAPE_ALLGATHERV,
	SHAPE_ALLTOALL,
	SHAPE_ALLTOALLV,
	SHAPE_ALLTOALLW,

	SHAPE_PUT,
	SHAPE_ACCUMULATE,
	SHAPE_GET_ACCUMULATE,
	SHAPE_FETCH_AND_OP,
	SHAPE_SWAP,

	SHAPE_FILE,
	SHAPE_FILE_AT,
};

enum call_flags {
	LARGE = 1,      // Counts are MPI_Count.
	PERSISTENT = 2, // The last argument receives a request, which sends when it is started.
	NEIGHBOURS = 4,
	FETCHES = 8,
	SYNCHRONISES = 16, // No rank can return before the last has arrived.
};

// A row is X(name, number of arguments, shape, flags). These macros give a call's several forms.
// clang-format off
#define SIZED(X, name, words, shape, flags) \
	X(name, words, shape, flags) X(name##_c, words, shape, (flags) | LARGE)
#define SENDS(X, name, started) \
	SIZED(X, name, 6, SEND, 0) SIZED(X, started, 7, SEND, 0) \
	SIZED(X, name##_init, 7, SEND, PERSISTENT)
#define COLLECTIVE(X, name, started, words, more, most, shape, flags) \
	SIZED(X, name, words, shape, flags) SIZED(X, started, more, shape, (flags) & NEIGHBOURS) \
	SIZED(X, name##_init, most, shape, ((flags) & NEIGHBOURS) | PERSISTENT)
#define FILE_ACCESS(X, verb, flags) \
	SIZED(X, File_##verb, 5, FILE, flags) SIZED(X, File_i##verb, 5, FILE, flags) \
	SIZED(X, File_##verb##_all, 5, FILE, flags) SIZED(X, File_i##verb##_all, 5, FILE, flags) \
	SIZED(X, File_##verb##_shared, 5, FILE, flags) \
	SIZED(X, File_i##verb##_shared, 5, FILE, flags) \
	SIZED(X, File_##verb##_ordered, 5, FILE, flags) \
	SIZED(X, File_##verb##_at, 6, FILE_AT, flags) \
	SIZED(X, File_i##verb##_at, 6, FILE_AT, flags) \
	SIZED(X, File_##verb##_at_all, 6, FILE_AT, flags) \
	SIZED(X, File_i##verb##_at_all, 6, FILE_AT, flags) \
	SIZED(X, File_##verb##_all_begin, 4, FILE, flags) X(File_##verb##_all_end, 3, PLAIN, 0) \
	SIZED(X, File_##verb##_ordered_begin, 4, FILE, flags) \
	X(File_##verb##_ordered_end, 3, PLAIN, 0) \
	SIZED(X, File_##verb##_at_all_begin, 5, FILE_AT, flags) \
	X(File_##verb##_at_all_end, 3, PLAIN, 0)

#define MPI_CALLS(X) \
	X(Init, 2, INIT, 0) X(Init_thread, 4, INIT, 0) X(Session_init, 3, SESSION, 0) \
	X(Finalize, 0, FINALIZE, 0) X(Session_finalize, 1, END_SESSION, 0) \
	X(Type_free, 1, FREE_TYPE, 0) \
	\
	SENDS(X, Send, Isend) SENDS(X, Bsend, Ibsend) SENDS(X, Ssend, Issend) \
	SENDS(X, Rsend, Irsend) \
	SIZED(X, Sendrecv, 12, SENDRECV, 0) SIZED(X, Isendrecv, 12, SENDRECV, 0) \
	SIZED(X, Sendrecv_replace, 9, REPLACE, 0) SIZED(X, Isendrecv_replace, 9, REPLACE, 0) \
	SIZED(X, Recv, 7, PLAIN, 0) SIZED(X, Irecv, 7, PLAIN, 0) \
	SIZED(X, Mrecv, 5, PLAIN, 0) SIZED(X, Imrecv, 5, PLAIN, 0) \
	SIZED(X, Recv_init, 7, PLAIN, PERSISTENT) \
	X(Psend_init, 9, PARTITIONED, PERSISTENT | LARGE) X(Precv_init, 9, PLAIN, PERSISTENT) \
	X(Pready, 2, PLAIN, 0) X(Pready_list, 3, PLAIN, 0) X(Pready_range, 3, PLAIN, 0) \
	X(Parrived, 3, PLAIN, 0) \
	X(Start, 1, START, 0) X(Startall, 2, STARTALL, 0) X(Request_free, 1, FREE_REQUEST, 0) \
	X(Probe, 4, PLAIN, 0) X(Iprobe, 5, PLAIN, 0) X(Mprobe, 5, PLAIN, 0) X(Improbe, 6, PLAIN, 0) \
	X(Wait, 2, PLAIN, 0) X(Waitall, 3, PLAIN, 0) X(Waitany, 4, PLAIN, 0) \
	X(Waitsome, 5, PLAIN, 0) X(Test, 3, PLAIN, 0) X(Testall, 4, PLAIN, 0) \
	X(Testany, 5, PLAIN, 0) X(Testsome, 5, PLAIN, 0) X(Cancel, 1, PLAIN, 0) \
	\
	X(Barrier, 1, BARRIER, SYNCHRONISES) X(Ibarrier, 2, PLAIN, 0) \
	X(Barrier_init, 3, PLAIN, PERSISTENT) \
	COLLECTIVE(X, Bcast, Ibcast, 5, 6, 7, BCAST, 0) \
	COLLECTIVE(X, Reduce, Ireduce, 7, 8, 9, REDUCE, 0) \
	COLLECTIVE(X, Allreduce, Iallreduce, 6, 7, 8, ALLREDUCE, SYNCHRONISES) \
	COLLECTIVE(X, Scan, Iscan, 6, 7, 8, ALLREDUCE, 0) \
	COLLECTIVE(X, Exscan, Iexscan, 6, 7, 8, ALLREDUCE, 0) \
	COLLECTIVE(X, Reduce_scatter, Ireduce_scatter, 6, 7, 8, REDUCE_SCATTER, 0) \
	COLLECTIVE(X, Reduce_scatter_block, Ireduce_scatter_block, 6, 7, 8, REDUCE_BLOCK, \
		   SYNCHRONISES) \
	COLLECTIVE(X, Gather, Igather, 8, 9, 10, GATHER, 0) \
	COLLECTIVE(X, Gatherv, Igatherv, 9, 10, 11, GATHERV, 0) \
	COLLECTIVE(X, Scatter, Iscatter, 8, 9, 10, SCATTER, 0) \
	COLLECTIVE(X, Scatterv, Iscatterv, 9, 10, 11, SCATTERV, 0) \
	COLLECTIVE(X, Allgather, Iallgather, 7, 8, 9, ALLGATHER, SYNCHRONISES) \
	COLLECTIVE(X, Allgatherv, Iallgatherv, 8, 9, 10, ALLGATHERV, SYNCHRONISES) \
	COLLECTIVE(X, Alltoall, Ialltoall, 7, 8, 9, ALLTOALL, SYNCHRONISES) \
	COLLECTIVE(X, Alltoallv, Ialltoallv, 9, 10, 11, ALLTOALLV, 0) \
	COLLECTIVE(X, Alltoallw, Ialltoallw, 9, 10, 11, ALLTOALLW, 0) \
	COLLECTIVE(X, Neighbor_allgather, Ineighbor_allgather, 7, 8, 9, ALLGATHER, NEIGHBOURS) \
	COLLECTIVE(X, Neighbor_allgatherv, Ineighbor_allgatherv, 8, 9, 10, ALLGATHERV, NEIGHBOURS) \
	COLLECTIVE(X, Neighbor_alltoall, Ineighbor_alltoall, 7, 8, 9, ALLTOALL, NEIGHBOURS) \
	COLLECTIVE(X, Neighbor_alltoallv, Ineighbor_alltoallv, 9, 10, 11, ALLTOALLV, NEIGHBOURS) \
	COLLECTIVE(X, Neighbor_alltoallw, Ineighbor_alltoallw, 9, 10, 11, ALLTOALLW, NEIGHBOURS) \
	\
	X(Comm_dup, 2, PLAIN, 0) X(Comm_split, 4, PLAIN, 0) X(Comm_split_type, 5, PLAIN, 0) \
	X(Comm_create, 3, PLAIN, 0) X(Comm_create_group, 4, PLAIN, 0) X(Cart_create, 6, PLAIN, 0) \
	X(Comm_free, 1, FREE_GROUP, 0) X(Comm_disconnect, 1, FREE_GROUP, 0) \
	\
	SIZED(X, Put, 8, PUT, 0) SIZED(X, Rput, 9, PUT, 0) \
	SIZED(X, Get, 8, PUT, FETCHES) SIZED(X, Rget, 9, PUT, FETCHES) \
	SIZED(X, Accumulate, 9, ACCUMULATE, 0) SIZED(X, Raccumulate, 10, ACCUMULATE, 0) \
	SIZED(X, Get_accumulate, 12, GET_ACCUMULATE, 0) \
	SIZED(X, Rget_accumulate, 13, GET_ACCUMULATE, 0) \
	X(Fetch_and_op, 7, FETCH_AND_OP, 0) X(Compare_and_swap, 7, SWAP, 0) \
	SIZED(X, Win_create, 6, PLAIN, 0) SIZED(X, Win_allocate, 6, PLAIN, 0) \
	SIZED(X, Win_allocate_shared, 6, PLAIN, 0) X(Win_create_dynamic, 3, PLAIN, 0) \
	X(Win_free, 1, FREE_GROUP, 0) X(Win_fence, 2, PLAIN, 0) X(Win_sync, 1, PLAIN, 0) \
	X(Win_lock, 4, PLAIN, 0) X(Win_unlock, 2, PLAIN, 0) X(Win_lock_all, 2, PLAIN, 0) \
	X(Win_unlock_all, 1, PLAIN, 0) X(Win_flush, 2, PLAIN, 0) X(Win_flush_all, 1, PLAIN, 0) \
	X(Win_flush_local, 2, PLAIN, 0) X(Win_flush_local_all, 1, PLAIN, 0) \
	X(Win_post, 3, PLAIN, 0) X(Win_start, 3, PLAIN, 0) X(Win_complete, 1, PLAIN, 0) \
	X(Win_wait, 1, PLAIN, 0) X(Win_test, 2, PLAIN, 0) \
	\
	FILE_ACCESS(X, write, 0) FILE_ACCESS(X, read, FETCHES) \
	X(File_open, 5, PLAIN, 0) X(File_close, 1, PLAIN, 0) X(File_sync, 1, PLAIN, 0) \
	X(File_set_view, 6, PLAIN, 0) X(File_set_size, 2, PLAIN, 0)
// clang-format on

#define CALL_NUMBER(name, words, shape, flags) CALL_##name,
enum call_number {
	MPI_CALLS(CALL_NUMBER) CALL_COUNT
};

struct call {
	int (*original)(mpi_word, mpi_word, mpi_word, mpi_word, mpi_word, mpi_word, mpi_word,
			mpi_word, mpi_word, mpi_word, mpi_word, mpi_word,
			mpi_word); // NULL if this MPI lacks the call
	uint8_t words;
	uint8_t shape;
	uint8_t flags;
	const char *profiling_name; // PMPI_Send; the usual name begins a byte later
	void (*wrapper)(void);
};

/** wrappers.c defines the calls, by number. */
extern struct call calls[CALL_COUNT];

/** The registers with which a wrapper was called. */
struct call_frame {
	uintptr_t return_address;
	uintptr_t stack_pointer; // 0 if it is not known
	uintptr_t frame_pointer;
};

/** One use of a wrapper. Only the call's own number of arguments is set. */
struct invocation {
	mpi_word arguments[MOST_WORDS];
	struct call_frame frame;
};

/** Make the real @call, count it, and return its result. count.c defines this. */
int messages_pass(const struct call *call, const struct invocation *invocation);
