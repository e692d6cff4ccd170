// Four patterns of traffic among four ranks. tests/system/known_messages.py has their counts.
// patterns.F90 and patterns.py make the same calls.

#include <mpi.h>
#include <stdio.h>

#define NAMED __attribute__((noinline))

static int rank, size;
static double out[1000], in[1000];

NAMED static void halo(void)
{
	int left = (rank + size - 1) % size, right = (rank + 1) % size;
	for (int step = 0; step < 5; step++) {
		MPI_Request requests[4];
		MPI_Irecv(in, 100, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &requests[0]);
		MPI_Irecv(in + 100, 10, MPI_DOUBLE, right, 1, MPI_COMM_WORLD, &requests[1]);
		MPI_Isend(out, 100, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &requests[2]);
		MPI_Isend(out, 10, MPI_DOUBLE, left, 1, MPI_COMM_WORLD, &requests[3]);
		MPI_Status statuses[4];
		MPI_Waitall(4, requests, statuses);
	}
}

NAMED static void transpose(void)
{
	int sent[4], received[4], places[4];
	for (int other = 0; other < size; other++) {
		sent[other] = rank + 2 * other;
		received[other] = other + 2 * rank;
		places[other] = 20 * other;
	}
	MPI_Alltoallv(out, sent, places, MPI_DOUBLE, in, received, places, MPI_DOUBLE,
		      MPI_COMM_WORLD);
}

/** The even and the odd ranks each have a communicator, in which the higher rank comes first. */
NAMED static void halves(void)
{
	MPI_Comm half;
	MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
	if (rank >= 2)
		MPI_Send(out, 7, MPI_DOUBLE, 1, 0, half);
	else
		MPI_Recv(in, 7, MPI_DOUBLE, 0, 0, half, MPI_STATUS_IGNORE);
	MPI_Allreduce(MPI_IN_PLACE, out, 3, MPI_DOUBLE, MPI_SUM, half);
	MPI_Bcast(out, 50, MPI_DOUBLE, 0, half);
	MPI_Comm_free(&half);
}

NAMED static void farm(void)
{
	for (int task = 0; task < (rank ? rank : 6); task++) {
		if (rank)
			MPI_Send(out, 2, MPI_DOUBLE, 0, 2, MPI_COMM_WORLD);
		else
			MPI_Recv(in, 2, MPI_DOUBLE, MPI_ANY_SOURCE, 2, MPI_COMM_WORLD,
				 MPI_STATUS_IGNORE);
	}
}

int main(int argc, char **argv)
{
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	out[0] = rank + 1;
	halo();
	transpose();
	halves();
	farm();
	if (!rank)
		printf("%.0f\n", out[0]);
	MPI_Finalize();
}
