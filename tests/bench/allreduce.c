// How much longer a tight MPI_Allreduce loop takes than it would if nothing interrupted it.
//
// A call's own time changes severalfold with where the ranks happen to run. So each window of short
// batches is judged by itself, as its mean batch over its median, and is one turn (turn.h).

#include "turn.h"

#include <mpi.h>

#define BATCHES 2001
#define CALLS 100

static int compare_values(const void *a, const void *b)
{
	double left = *(const double *)a, right = *(const double *)b;
	return (left > right) - (left < right);
}

static double median(double *values, size_t count)
{
	qsort(values, count, sizeof *values, compare_values);
	return values[count / 2];
}

static double measure_window(void)
{
	double times[BATCHES], one = 1, sum, total = 0;
	MPI_Barrier(MPI_COMM_WORLD);
	for (int batch = 0; batch < BATCHES; batch++) {
		double start = MPI_Wtime();
		for (int call = 0; call < CALLS; call++)
			MPI_Allreduce(&one, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
		total += times[batch] = MPI_Wtime() - start;
	}
	return total / BATCHES / median(times, BATCHES);
}

int main(int argc, char **argv)
{
	int rank;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (turns_join(rank); turn_begins();) {
		double stretch = measure_window();
		if (rank == 0)
			dprintf(turn_answers, "cpu_s=%g stretch=%g\n", THREAD_SECONDS(), stretch);
	}
	MPI_Finalize();
	return 0;
}
