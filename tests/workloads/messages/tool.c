// Another PMPI tool, which says how many calls it has seen. With -DEARLY it looks up the real call
// as it is loaded, as EZTrace does.

#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

static int sends;

#ifdef EARLY
static __typeof__(MPI_Isend) *real_isend;

__attribute__((constructor)) static void look_up(void)
{
	real_isend = dlsym(RTLD_NEXT, "MPI_Isend");
}
#else
#define real_isend PMPI_Isend
#endif

int MPI_Isend(const void *data, int count, MPI_Datatype type, int rank, int tag,
	      MPI_Comm communicator, MPI_Request *request)
{
	int result = real_isend(data, count, type, rank, tag, communicator, request);
	sends++;
	return result;
}

int MPI_Finalize(void)
{
	fprintf(stderr, "the tool saw %d\n", sends);
	return PMPI_Finalize();
}
