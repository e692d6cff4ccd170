// 2 ranks x 2 threads, with a known and different CPU time in each function on each thread.
// With "abort", rank 0 then calls MPI_Abort; with "forever", nobody stops.

#include "work.h"

#include <mpi.h>
#include <omp.h>
#include <unistd.h>

DEFINE_WORK(uneven)
DEFINE_WORK(even)
DEFINE_WORK(serial)

/** Wait without spinning, which would add time of unknown size. */
static void quiet_barrier(void)
{
	MPI_Request request;
	MPI_Ibarrier(MPI_COMM_WORLD, &request);
	for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), !done;)
		usleep(20000);
}

int main(int argc, char **argv)
{
	int threading, rank;
	MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#pragma omp parallel num_threads(2)
	{
		uneven(0.2 * (1 + 2 * rank + omp_get_thread_num()));
		even(0.3);
	}
	if (rank == 0)
		serial(MODE("forever") ? 100 : 0.4);
	quiet_barrier();
	if (MODE("abort") && rank == 0)
		MPI_Abort(MPI_COMM_WORLD, 7);
	if (MODE("abort"))
		pause();
	MPI_Finalize();
	return 0;
}
