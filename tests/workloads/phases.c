// A serial second, then a kernel of one second on each of the CPUs that it may use, shared out
// over however many threads there are.

#include "work.h"

#include <omp.h>

DEFINE_WORK(serial)
DEFINE_WORK(kernel)

int main(void)
{
	int cpus = omp_get_num_procs();
	// The threads exist from here on, and wait through the serial phase as the policy says.
#pragma omp parallel
	__asm__ volatile("");
	serial(1);
#pragma omp parallel
	kernel((double)cpus / omp_get_num_threads());
	return 0;
}
