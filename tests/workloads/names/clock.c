// The thread's CPU clock, for modules.F90.

#include "../work.h"

void start(float seconds, double *until);
int more(double until, float result);

void start(float seconds, double *until)
{
	*until = THREAD_SECONDS() + seconds;
}

int more(double until, float result)
{
	return THREAD_SECONDS() < until;
}
