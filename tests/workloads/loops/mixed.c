// A loop of one basic block, with one vector instruction and three scalar ones of arithmetic.

#include "../work.h"

typedef double pair __attribute__((vector_size(16)));

volatile double factor = 0.5, result;

NOINLINE void mixed(long turns, double scale)
{
	pair sum = {0, 1}, step = {scale, 2};
	double value = 1;
	for (long turn = 0; turn < turns; turn++) { // = mixed
		sum += step;
		value = (value * scale + 1) * scale;
	}
	result = value + sum[0] * sum[1];
}

int main(void)
{
	FOR_CPU_SECONDS(0.1)
		mixed(1000000, factor);
	return 0;
}
