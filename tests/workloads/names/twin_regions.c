// Two OpenMP regions with identical code. Only the second does work.

static volatile long passes;
static volatile double sink;

__attribute__((noinline)) void idle(void)
{
	passes = 0;
#pragma omp parallel num_threads(1)
	for (long i = 0; i < passes; i++)
		sink = 1 / (sink + 2);
}

__attribute__((noinline)) void busy(void)
{
	passes = 10000000;
#pragma omp parallel num_threads(1)
	for (long i = 0; i < passes; i++)
		sink = 1 / (sink + 2);
}

int main(void)
{
	idle();
	busy();
}
