// With -DLIBRARY, a serial stand-in for MPI. Without, a program that uses it.

#include <stdio.h>
#include <time.h>

int MPI_Init(int *count, char ***words);
int MPI_Comm_rank(int communicator, int *rank);
int MPI_Barrier(int communicator);
int MPI_Send_c(void) __attribute__((weak));

#ifdef LIBRARY
int MPI_Init(int *count, char ***words)
{
	return 0;
}

int MPI_Comm_rank(int communicator, int *rank)
{
	return *rank = 0;
}

int MPI_Barrier(int communicator)
{
	return 7;
}
#else
int main(int argc, char **argv)
{
	MPI_Init(&argc, &argv);
	while (clock() < CLOCKS_PER_SEC / 20)
		;
	printf("%d %s\n", MPI_Barrier(0), MPI_Send_c ? "present" : "absent");
}
#endif
