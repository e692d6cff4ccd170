// ranks [SECONDS]: every rank burns that long (0.1) in a function named by -DNAME, and says where
// it ran and what it was given.

#include "work.h"

#include <mpi.h>
#include <unistd.h>

#ifndef NAME
#define NAME work
#endif

DEFINE_WORK(NAME)

static const char *given(const char *variable)
{
	const char *value = getenv(variable);
	return value ? value : "";
}

int main(int argc, char **argv)
{
	int rank, size, present = 0;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	MPI_Allreduce(&(int){1}, &present, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
	EXPECT(present == size);
	NAME(argc > 1 ? strtod(argv[1], NULL) : 0.1);

	char host[256] = "", line[8192];
	gethostname(host, sizeof host - 1);
	int length = snprintf(line, sizeof line, "rank=%d host=%s own=%s preload=%s\n", rank, host,
			      given("OWN"), given("LD_PRELOAD"));
	EXPECT(write(STDOUT_FILENO, line, (size_t)length) == length);
	MPI_Finalize();
	return 0;
}
