// The time of MPI's cheapest calls, in one rank that sends to itself. It prints the quickest of
// many short batches, which no interruption has touched, in nanoseconds a call.

#include <mpi.h>
#include <stdio.h>

#define BATCHES 300
#define ROUNDS 200

static double out, in;
static MPI_Comm copy;

static int exchange(void)
{
	MPI_Request request;
	MPI_Irecv(&in, 1, MPI_DOUBLE, 0, 0, copy, &request);
	MPI_Send(&out, 1, MPI_DOUBLE, 0, 0, copy);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	return 3;
}

static int send_and_receive(void)
{
	MPI_Sendrecv(&out, 1, MPI_DOUBLE, 0, 0, &in, 1, MPI_DOUBLE, 0, 0, copy, MPI_STATUS_IGNORE);
	return 1;
}

static int reduce(void)
{
	MPI_Allreduce(&out, &in, 1, MPI_DOUBLE, MPI_SUM, copy);
	return 1;
}

static void measure(const char *name, int (*round)(void))
{
	double least_s = 1;
	for (int batch = 0; batch < BATCHES; batch++) {
		int calls = 0;
		double start_s = MPI_Wtime();
		for (int i = 0; i < ROUNDS; i++)
			calls += round();
		double each_s = (MPI_Wtime() - start_s) / calls;
		least_s = each_s < least_s ? each_s : least_s;
	}
	fprintf(stderr, "%s=%.1f\n", name, 1e9 * least_s);
}

int main(int argc, char **argv)
{
	MPI_Init(&argc, &argv);
	MPI_Comm_dup(MPI_COMM_WORLD, &copy);
	measure("exchange", exchange);
	measure("sendrecv", send_and_receive);
	measure("allreduce", reduce);
	MPI_Finalize();
}
