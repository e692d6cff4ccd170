// Works in one function at first, in another from 1.5 to 2 s, and in a third from 3 s.

#include "work.h"

#include <unistd.h>

DEFINE_WORK(before)
DEFINE_WORK(during)
DEFINE_WORK(after)

static double elapsed_s(void)
{
	static double began_s;
	began_s = began_s > 0 ? began_s : clock_seconds(CLOCK_MONOTONIC);
	return clock_seconds(CLOCK_MONOTONIC) - began_s;
}

/** Returns the CPU time that it had, which is less on a busy machine. */
static double keep_to(void (*work)(double), double from_s, double until_s)
{
	while (elapsed_s() < from_s)
		usleep(20000);
	double cpu_s = THREAD_SECONDS();
	while (elapsed_s() < until_s)
		work(0.005);
	return THREAD_SECONDS() - cpu_s;
}

int main(void)
{
	keep_to(before, 0, 0.2);
	fprintf(stderr, "during_s=%f\n", keep_to(during, 1.5, 2));
	keep_to(after, 3, 3.1);
	return 0;
}
