// The time of one MPI_Allreduce in a tight loop: the median over many batches.

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define BATCHES 61
#define CALLS 100000

static int compare_times(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv)
{
	int rank;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	double times[BATCHES], one = 1, sum;
	for (int batch = 0; batch < BATCHES; batch++) {
		double start = MPI_Wtime();
		for (int call = 0; call < CALLS; call++)
			MPI_Allreduce(&one, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
		times[batch] = MPI_Wtime() - start;
	}
	qsort(times, BATCHES, sizeof *times, compare_times);
	if (rank == 0)
		fprintf(stderr, "call_ns=%g\n", 1e9 * times[BATCHES / 2] / CALLS);
	MPI_Finalize();
	return 0;
}
