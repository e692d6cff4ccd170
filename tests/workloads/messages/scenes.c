// scenes NAME: short scenes for the tests of --messages.

#include <mpi.h>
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

#if MPI_VERSION >= 4
NAMED static int session(void)
{
	MPI_Session own;
	MPI_Group group;
	MPI_Comm all;
	MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &own);
	MPI_Group_from_session_pset(own, "mpi://WORLD", &group);
	MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &all);
	MPI_Comm_rank(all, &rank);
	MPI_Sendrecv_replace(out, 4, MPI_DOUBLE, !rank, 0, !rank, 0, all, MPI_STATUS_IGNORE);
	MPI_Barrier(all);
	MPI_Comm_free(&all);
	MPI_Group_free(&group);
	return MPI_Session_finalize(&own);
}
#endif

int main(int argc, char **argv)
{
	const char *scene = argv[1];
#if MPI_VERSION >= 4
	if (strcmp(scene, "session") == 0)
		return session();
#endif
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	if (strcmp(scene, "paused") == 0)
		paused();
	if (strcmp(scene, "waiting") == 0) {
		late_rank();
		slow_operation();
	}
	if (strcmp(scene, "forks") == 0)
		forks();
	if (strcmp(scene, "spawns") == 0)
		spawns(argv[0]);
	MPI_Finalize();
}
