// A plugin with a serial stand-in for MPI, whose MPI_Finalize() returns ANSWER.

#ifndef ANSWER
#define ANSWER 0
#endif

int MPI_Finalize(void)
{
	return ANSWER;
}

void finalize(int *answer)
{
	*answer = MPI_Finalize();
}
