// Loops of known kinds. Each is marked with a name, by which the tests find its line.
// `kernels ROUNDS` runs the first so many times; `kernels all` runs each for a fixed time.
// With -DWHOLE_VECTORS, no scalar remainder runs at any width.

#include "../work.h"

#include <math.h>

enum {
	SIZE = 1003, // leaves a remainder at every width
	BATCH = 500,
};

double xs[SIZE], ys[SIZE], zs[SIZE];
int places[SIZE];
#ifdef WHOLE_VECTORS
volatile int size = SIZE / 64 * 64;
#else
volatile int size = SIZE;
#endif

NOINLINE void polynomial(int n, double *restrict y, const double *restrict x)
{
	for (int i = 0; i < n; i++) { // = polynomial
		double v = x[i];
		y[i] = ((((v * 0.1 + 0.2) * v + 0.3) * v + 0.4) * v + 0.5) * v + 0.6; // = horner
	}
}

static inline __attribute__((always_inline)) void divide(int n, double *restrict y,
							 const double *restrict x)
{
	for (int i = 0; i < n; i++) // = inlined
		y[i] = 3 / x[i];
}

NOINLINE void nest(int n)
{
	for (int round = 0; round < BATCH; round++) {
		divide(n, ys, xs);
		__asm__ volatile("" : : : "memory");
	}
}

NOINLINE void branchy(int n)
{
	for (int i = 0; i < n; i++) { // = branchy
		if (__builtin_expect(places[i] % 4 == 0, 0))
			ys[0] = sqrt(xs[i] +
				     ys[0]); // Each waits for the last, and so gets samples.
		else
			zs[i] += xs[places[i]];
	}
}

NOINLINE void integers(int n, int *restrict values)
{
	for (int i = 0; i < n; i++) // = integers
		values[i] = (values[i] * 5 + 1) & 511;
}

NOINLINE void shared(int n)
{
#pragma omp parallel
	for (int round = 0; round < BATCH; round++) {
#pragma omp for nowait
		for (int i = 0; i < n; i++) { // = shared
			double v = xs[i] * xs[i];
			ys[i] = v * v + 1;
		}
#pragma omp for simd nowait
		for (int i = 0; i < n; i++) // = simd
			zs[i] = 1 / xs[i];
	}
}

int main(int argc, char **argv)
{
	for (int i = 0; i < SIZE; i++) {
		xs[i] = 1 + i / 1000.0;
		places[i] = i * 7 % SIZE;
	}
	if (!MODE("all")) {
		for (long round = argc > 1 ? strtol(argv[1], NULL, 10) : 0; round > 0; round--)
			polynomial(size, ys, xs);
		return 0;
	}
	FOR_CPU_SECONDS(0.1)
		nest(size);
	FOR_CPU_SECONDS(0.1)
		for (int round = 0; round < BATCH; round++)
			branchy(size);
	FOR_CPU_SECONDS(0.1)
		for (int round = 0; round < BATCH; round++)
			integers(size, places);
	FOR_CPU_SECONDS(0.2)
		shared(size);
	return 0;
}
