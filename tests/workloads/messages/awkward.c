// Correct calls that a careless wrapper gets wrong or dies of, among four ranks. Each function's
// counts are in tests/system/test_messages.py. An int has 4 bytes.

#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>

#define NAMED __attribute__((noinline))
#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

// These stand for arguments that the call must not look at.
#define JUNK_LIST ((int *)8)
#define JUNK_COUNT 123456
#define NO_TYPE MPI_DATATYPE_NULL

static int rank, left, right;
static int out[40000], in[40000];
static MPI_Status statuses[8];
static const int counts[] = {1, 2, 3, 4}, places[] = {0, 10, 20, 30};
static int errors;
static jmp_buf escape;

static void count_error(MPI_Comm *communicator, int *code, ...)
{
	errors++;
}

NAMED static void in_place(void)
{
	MPI_Allgather(MPI_IN_PLACE, JUNK_COUNT, NO_TYPE, in, 2, MPI_INT, WORLD);
	MPI_Allgatherv(MPI_IN_PLACE, JUNK_COUNT, NO_TYPE, in, counts, places, MPI_INT, WORLD);
	MPI_Alltoall(MPI_IN_PLACE, JUNK_COUNT, NO_TYPE, in, 3, MPI_INT, WORLD);
	const int twos[] = {2, 2, 2, 2};
	MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, NO_TYPE, in, twos, places, MPI_INT, WORLD);
	MPI_Reduce_scatter(MPI_IN_PLACE, in, counts, MPI_INT, MPI_SUM, WORLD);
	MPI_Reduce_scatter_block(MPI_IN_PLACE, in, 2, MPI_INT, MPI_SUM, WORLD);
	MPI_Scan(MPI_IN_PLACE, in, 6, MPI_INT, MPI_SUM, WORLD);
}

NAMED static void only_at_root(void)
{
	if (rank == 1) {
		MPI_Gather(MPI_IN_PLACE, JUNK_COUNT, NO_TYPE, in, 5, MPI_INT, 1, WORLD);
		MPI_Gatherv(MPI_IN_PLACE, JUNK_COUNT, NO_TYPE, in, counts, places, MPI_INT, 1,
			    WORLD);
		MPI_Scatter(out, 3, MPI_INT, MPI_IN_PLACE, JUNK_COUNT, NO_TYPE, 1, WORLD);
		MPI_Scatterv(out, counts, places, MPI_INT, in, 2, MPI_INT, 1, WORLD);
	} else {
		MPI_Gather(out, 5, MPI_INT, NULL, JUNK_COUNT, NO_TYPE, 1, WORLD);
		MPI_Gatherv(out, rank + 1, MPI_INT, NULL, JUNK_LIST, JUNK_LIST, NO_TYPE, 1, WORLD);
		MPI_Scatter(NULL, JUNK_COUNT, NO_TYPE, in, 3, MPI_INT, 1, WORLD);
		MPI_Scatterv(NULL, JUNK_LIST, JUNK_LIST, NO_TYPE, in, rank + 1, MPI_INT, 1, WORLD);
	}
	MPI_Request request;
	MPI_Ireduce(out, in, 9, MPI_INT, MPI_SUM, 1, WORLD, &request);
	MPI_Wait(&request, IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
}

/** MPI gives each freed handle out again, for a type or a communicator that differs. */
NAMED static void reused_handles(void)
{
	for (int round = 1; round <= 3; round++) {
		MPI_Datatype strided;
		MPI_Type_vector(round, 2, 5, MPI_INT, &strided);
		MPI_Type_commit(&strided);
		MPI_Comm turned;
		MPI_Comm_split(WORLD, 0, (rank + round) % 4, &turned);
		if (rank == 0)
			MPI_Ssend(out, 10, strided, 0, 0, turned);
		if (rank == 4 - round)
			MPI_Recv(in, 10, strided, MPI_ANY_SOURCE, 0, turned, IGNORE);
		MPI_Comm_free(&turned);
		MPI_Type_free(&strided);
	}
}

NAMED static void nobody(void)
{
	MPI_Send(out, 100, MPI_INT, MPI_PROC_NULL, 0, WORLD);
	MPI_Sendrecv(out, 0, MPI_INT, right, 0, in, 0, MPI_INT, left, 0, WORLD, IGNORE);
	MPI_Sendrecv_replace(in, 8, MPI_INT, rank < 3 ? right : MPI_PROC_NULL, 0,
			     rank ? left : MPI_PROC_NULL, 0, WORLD, IGNORE);
	const int ones[] = {1, 1, 1, 1}, bytes[] = {0, 8, 16, 24};
	const MPI_Datatype types[] = {MPI_CHAR, MPI_SHORT, MPI_INT, MPI_DOUBLE};
	const MPI_Datatype own[] = {types[rank], types[rank], types[rank], types[rank]};
	MPI_Alltoallw(out, ones, bytes, types, in, ones, bytes, own, WORLD);
}

/** Rank 0 faces the three others. */
NAMED static void two_groups(void)
{
	MPI_Comm own, both;
	MPI_Comm_split(WORLD, rank > 0, rank, &own);
	MPI_Intercomm_create(own, 0, WORLD, !rank, 5, &both);
	int root = rank == 0 ? 1 : rank == 2 ? MPI_ROOT : MPI_PROC_NULL;
	MPI_Bcast(out, 11, MPI_INT, root, both);
	MPI_Reduce(out, in, 13, MPI_INT, MPI_SUM, root, both);
	MPI_Scatter(out, 2, MPI_INT, in, 2, MPI_INT, rank ? 0 : MPI_ROOT, both);
	MPI_Alltoall(out, 1, MPI_INT, in, 1, MPI_INT, both);
	if (rank == 0)
		MPI_Send(out, 17, MPI_INT, 2, 0, both);
	if (rank == 3)
		MPI_Recv(in, 17, MPI_INT, 0, 0, both, IGNORE);
	MPI_Comm_free(&both);
	MPI_Comm_free(&own);
}

/** A request outlives its type. The buffered ones are started again before they are delivered. */
NAMED static void persistent(void)
{
	MPI_Datatype triple;
	MPI_Type_contiguous(3, MPI_INT, &triple);
	MPI_Type_commit(&triple);
	MPI_Request requests[2];
	MPI_Recv_init(in, 2, triple, left, 0, WORLD, &requests[0]);
	MPI_Send_init(out, 2, triple, right, 0, WORLD, &requests[1]);
	MPI_Type_free(&triple);
	for (int round = 0; round < 3; round++) {
		MPI_Startall(2, requests);
		MPI_Waitall(2, requests, statuses); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
	}
	MPI_Request_free(&requests[0]);
	MPI_Request_free(&requests[1]);

	static char room[400000];
	MPI_Buffer_attach(room, sizeof room);
	MPI_Bsend_init(out, 40000, MPI_INT, left, 1, WORLD, requests);
	for (int round = 0; round < 2; round++) {
		MPI_Start(requests);
		MPI_Wait(requests, IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
	}
	for (int round = 0; round < 2; round++)
		MPI_Recv(in, 40000, MPI_INT, right, 1, WORLD, IGNORE);
	MPI_Request_free(requests);
}

/** The ranks stand in a row, whose ends have one neighbour; then each points to the next. */
NAMED static void neighbours(void)
{
	MPI_Comm row, ring, star;
	MPI_Cart_create(WORLD, 1, (int[]){4}, (int[]){0}, 0, &row);
	MPI_Neighbor_alltoall(out, 5, MPI_INT, in, 5, MPI_INT, row);
	const int seven = 7;
	int *volatile unweighted = MPI_UNWEIGHTED; // GCC would warn of reading from this constant.
	MPI_Dist_graph_create_adjacent(WORLD, 1, &left, unweighted, 1, &right, unweighted,
				       MPI_INFO_NULL, 0, &ring);
	MPI_Neighbor_alltoallv(out, &seven, places, MPI_INT, in, &seven, places, MPI_INT, ring);
	MPI_Graph_create(WORLD, 4, (int[]){3, 4, 5, 6}, (int[]){1, 2, 3, 0, 0, 0}, 0, &star);
	MPI_Neighbor_allgather(out, 2, MPI_INT, in, 2, MPI_INT, star);
}

/** The window's ranks are in reverse, so that its rank 0 is rank 3. */
NAMED static void one_sided(void)
{
	MPI_Comm reversed;
	MPI_Comm_split(WORLD, 0, -rank, &reversed);
	MPI_Win window;
	int *base;
	MPI_Win_allocate(4000, sizeof(int), MPI_INFO_NULL, reversed, &base, &window);
	MPI_Win_fence(0, window);
	if (rank == 1) {
		MPI_Put(out, 10, MPI_INT, 0, 0, 10, MPI_INT, window);
		MPI_Get(in, 20, MPI_INT, 0, 100, 20, MPI_INT, window);
		MPI_Accumulate(out, 3, MPI_INT, 0, 200, 3, MPI_INT, MPI_SUM, window);
		MPI_Get_accumulate(out, 4, MPI_INT, in + 100, 4, MPI_INT, 0, 300, 4, MPI_INT,
				   MPI_NO_OP, window);
		MPI_Fetch_and_op(out, in + 200, MPI_INT, 0, 400, MPI_SUM, window);
	}
	MPI_Win_fence(0, window);
	MPI_Win_free(&window);
}

/** MPI makes calls of its own to open and write a file. They are not the program's. */
NAMED static void files(void)
{
	MPI_File file;
	MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
	MPI_File_write_at_all(file, (MPI_Offset)400 * rank, out, 100, MPI_INT, IGNORE);
	MPI_File_set_atomicity(file, 0);
	MPI_File_read(file, in, 25, MPI_INT, IGNORE);
	MPI_File_close(&file);
}

static void jump_out(MPI_Comm *communicator, int *code, ...)
{
	longjmp(escape, 1);
}

/** Calls that fail are not counted, and their handlers run once. */
NAMED static void failures(void)
{
	int before = errors;
	MPI_Send(out, 1, NO_TYPE, right, 0, WORLD);
	MPI_Send(out, 1, MPI_INT, 99, 0, WORLD);
	MPI_Bcast(out, -1, MPI_INT, 0, WORLD);
	if (errors != before + 3)
		abort();
	errors = before;
	MPI_Barrier(WORLD);
}

/** MPICH keeps its lock when a handler jumps, so this is done only without threads. */
NAMED static void after_a_jump(void)
{
	MPI_Errhandler handler;
	MPI_Comm_create_errhandler(jump_out, &handler);
	MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
	if (!setjmp(escape))
		MPI_Send(out, 1, MPI_INT, 99, 0, MPI_COMM_SELF);
	MPI_Barrier(WORLD);
}

/** MPI_Finalize calls this, and its call is the program's. */
static int at_the_end(MPI_Comm communicator, int key, void *value, void *state)
{
	MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, WORLD);
	return MPI_SUCCESS;
}

NAMED static void *in_a_thread(void *tag)
{
	int sent[3] = {0}, got[3];
	for (int round = 0; round < 500; round++)
		MPI_Sendrecv(sent, 3, MPI_INT, 0, *(int *)tag, got, 3, MPI_INT, 0, *(int *)tag,
			     MPI_COMM_SELF, IGNORE);
	return NULL;
}

static void threads(void)
{
	static int tags[] = {0, 1, 2};
	pthread_t team[3];
	for (int round = 0; round < 2; round++) {
		for (int i = 0; i < 3; i++)
			pthread_create(&team[i], NULL, in_a_thread, &tags[i]);
		for (int i = 0; i < 3; i++)
			pthread_join(team[i], NULL);
	}
}

#if MPI_VERSION >= 4
NAMED static void newer_calls(void)
{
	const MPI_Count large_counts[] = {1, 2, 3, 4};
	const MPI_Aint large_places[] = {0, 10, 20, 30};
	MPI_Scatterv_c(out, large_counts, large_places, MPI_INT, in, rank + 1, MPI_INT, 0, WORLD);
	MPI_Request request;
	MPI_Allreduce_init(out, in, 5, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &request);
	for (int round = 0; round < 2; round++) {
		MPI_Start(&request);
		MPI_Wait(&request, IGNORE);
	}
	MPI_Request_free(&request);
	MPI_Bcast_c(out, (MPI_Count)5 << 30, MPI_BYTE, 0, MPI_COMM_SELF);
}
#endif

int main(int argc, char **argv)
{
	int provided, key;
	int wanted = argc > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
	MPI_Init_thread(&argc, &argv, wanted, &provided);
	MPI_Comm_rank(WORLD, &rank);
	left = (rank + 3) % 4;
	right = (rank + 1) % 4;
	MPI_Errhandler handler;
	MPI_Comm_create_errhandler(count_error, &handler);
	MPI_Comm_set_errhandler(WORLD, handler);
	MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
	MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, at_the_end, &key, NULL);
	MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
	if (wanted == MPI_THREAD_MULTIPLE) {
		threads();
	} else {
		void (*const parts[])(void) = {in_place,   only_at_root, reused_handles, nobody,
					       two_groups, persistent,   neighbours,     one_sided,
					       files,      failures,     after_a_jump};
		for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
			parts[i]();
#if MPI_VERSION >= 4
		newer_calls();
#endif
	}
	MPI_Finalize();
	return errors;
}
