// `compute` does a known number of floating-point operations, and `spin` does none.

#include "work.h"

#define TURNS 100000000

static volatile double factor = 0.999;

static NOINLINE double compute(void)
{
	typedef double pair __attribute__((vector_size(16)));
	double by = factor, single = by;
	pair both = {by, 2 * by};
	for (long turn = 0; turn < TURNS; turn++) {
		single = single * by + by;
		both = both * by + by;
	}
	return single + both[0] + both[1];
}

DEFINE_WORK(spin)

int main(void)
{
	factor = compute();
	spin(0.3);
	fprintf(stderr, "operations=%ld\n", 6L * TURNS);
	return 0;
}
