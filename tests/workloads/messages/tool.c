// Another PMPI tool, which says how many calls it has seen.

#include <mpi.h>
#include <stdio.h>

static int sends;

int MPI_Isend(const void *data, int count, MPI_Datatype type, int rank, int tag,
	      MPI_Comm communicator, MPI_Request *request)
{
	int result = PMPI_Isend(data, count, type, rank, tag, communicator, request);
	sends++;
	return result;
}

int MPI_Finalize(void)
{
	fprintf(stderr, "the tool saw %d\n", sends);
	return PMPI_Finalize();
}
