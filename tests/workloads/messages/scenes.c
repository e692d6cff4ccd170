// scenes NAME: short scenes for the tests of --messages.

#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define NAMED __attribute__((noinline))

static int rank, size;
static double out[1000], in[1000];

static void spin(double seconds)
{
	for (clock_t end = clock() + (clock_t)(seconds * CLOCKS_PER_SEC); clock() < end;)
		;
}

NAMED static void ring(int count)
{
	MPI_Sendrecv(out, count, MPI_DOUBLE, (rank + 1) % size, 0, in, count, MPI_DOUBLE,
		     (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	out[0]++;
}

/** The request is made in the pause, and started after it. */
NAMED static void paused(void)
{
	ring(1);
	MPI_Pcontrol(0);
	ring(10);
	MPI_Request request;
	MPI_Send_init(out, 3, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &request);
	MPI_Pcontrol(1);
	MPI_Start(&request);
	MPI_Recv(in, 3, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
	MPI_Wait(&request, MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
	ring(100);
}

static void add_slowly(void *from, void *to, int *count, MPI_Datatype *type)
{
	spin(0.06);
	usleep(400000);
}

/** One reduction is all waiting, and the other is all time within the call. */
NAMED static void late_rank(void)
{
	for (int round = 0; round < 2; round++) {
		usleep(rank ? 400000 : 0);
		MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
	}
}

NAMED static void slow_operation(void)
{
	MPI_Op slow;
	MPI_Op_create(add_slowly, 1, &slow);
	for (int round = 0; round < 2; round++) {
		MPI_Barrier(MPI_COMM_WORLD);
		MPI_Allreduce(out, in, 100, MPI_DOUBLE, slow, MPI_COMM_WORLD);
	}
}

static void sleeps(void)
{
	ring(1);
	usleep(600000);
	ring(10);
}

/** The name begins as those of MPICH's own functions do. */
NAMED static void MPIDomain_exchange(void)
{
	for (clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;)
		for (volatile int i = 0; i < 100000; i++)
			;
	ring(1);
}

/** The child has a copy of the counts, which must not be added to its parent's. */
static void forks(void)
{
	ring(1);
	if (fork() == 0) {
		spin(0.06);
		_exit(0);
	}
	wait(NULL);
}

NAMED static void spawns(char *program)
{
	MPI_Comm other;
	MPI_Comm_get_parent(&other);
	if (other == MPI_COMM_NULL) {
		MPI_Comm_spawn(program, (char *[]){"spawns", NULL}, 2, MPI_INFO_NULL, 0,
			       MPI_COMM_WORLD, &other, MPI_ERRCODES_IGNORE);
		MPI_Send(out, 5, MPI_DOUBLE, 1, 0, other);
	} else {
		if (rank == 1)
			MPI_Recv(in, 5, MPI_DOUBLE, 0, 0, other, MPI_STATUS_IGNORE);
		ring(2);
	}
	MPI_Comm_disconnect(&other);
}

// Few MPIs buffer a message of this size, so its send lasts until it is received.
#define LARGE (1 << 22)

static char large[2 * LARGE];
static MPI_Datatype doomed_type;
static MPI_Comm doomed_communicator;

NAMED static void *send_with_doomed_handles(void *unused)
{
	MPI_Ssend(out, 1, doomed_type, 0, 0, MPI_COMM_SELF);
	MPI_Send(large, LARGE, MPI_CHAR, 0, 0, doomed_communicator);
	return NULL;
}

/** Each handle is freed while another thread's call is using it, which MPI allows. */
NAMED static void frees(void)
{
	MPI_Type_contiguous(5, MPI_DOUBLE, &doomed_type);
	MPI_Type_commit(&doomed_type);
	MPI_Comm_dup(MPI_COMM_SELF, &doomed_communicator);
	pthread_t sender;
	pthread_create(&sender, NULL, send_with_doomed_handles, NULL);
	MPI_Probe(0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
	MPI_Type_free(&doomed_type);
	MPI_Recv(in, 5, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);

	MPI_Message message;
	MPI_Mprobe(0, 0, doomed_communicator, &message, MPI_STATUS_IGNORE);
	MPI_Comm_free(&doomed_communicator);
	MPI_Mrecv(large + LARGE, LARGE, MPI_CHAR, &message, MPI_STATUS_IGNORE);
	pthread_join(sender, NULL);
	// The new type may have the old one's handle.
	MPI_Type_contiguous(2, MPI_DOUBLE, &doomed_type);
	MPI_Type_commit(&doomed_type);
	MPI_Sendrecv_replace(out, 1, doomed_type, 0, 0, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
NAMED static void swap_in_session(MPI_Session own, int count)
{
	MPI_Group group;
	MPI_Comm all;
	MPI_Group_from_session_pset(own, "mpi://WORLD", &group);
	MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &all);
	MPI_Comm_rank(all, &rank);
	MPI_Sendrecv_replace(out, count, MPI_DOUBLE, !rank, 0, !rank, 0, all, MPI_STATUS_IGNORE);
	MPI_Barrier(all);
	MPI_Comm_free(&all);
	MPI_Group_free(&group);
}

/** If the session @has_world beside it, it outlasts that. */
static int session(int has_world)
{
	MPI_Session own;
	if (has_world)
		MPI_Init(NULL, NULL);
	MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &own);
	if (has_world) {
		swap_in_session(own, 1);
		MPI_Finalize();
	}
	swap_in_session(own, 4);
	return MPI_Session_finalize(&own);
}
#endif

int main(int argc, char **argv)
{
	const char *scene = argv[1];
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
	if (strstr(scene, "session"))
		return session(strstr(scene, "world") != NULL);
#endif
	int provided;
	MPI_Init_thread(&argc, &argv,
			strcmp(scene, "frees") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
			&provided);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	if (strcmp(scene, "paused") == 0)
		paused();
	if (strcmp(scene, "waiting") == 0) {
		late_rank();
		slow_operation();
	}
	if (strcmp(scene, "frees") == 0)
		frees();
	if (strcmp(scene, "names") == 0)
		MPIDomain_exchange();
	if (strcmp(scene, "sleeps") == 0)
		sleeps();
	if (strcmp(scene, "forks") == 0)
		forks();
	if (strcmp(scene, "spawns") == 0)
		spawns(argv[0]);
	MPI_Finalize();
}
