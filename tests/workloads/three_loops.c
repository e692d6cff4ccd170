// three_loops: parallel loops of unlike intensity and length. -DSCALE=2 makes the answer wrong.

#include <math.h>
#include <stdio.h>

#ifndef SCALE
#define SCALE 1
#endif

#define LENGTH 200000
#define STEPS 60

#define FOUR_TERMS(sum, x) (((((sum) * (x) + 0.3) * (x) + 0.5) * (x) + 0.7) * (x) + 0.9)
#define MANY_TERMS(sum, x) FOUR_TERMS(FOUR_TERMS(FOUR_TERMS(FOUR_TERMS(sum, x), x), x), x)

static double in[LENGTH], out[LENGTH];

/** Its loop has more instructions than a listing shows without scrolling. */
static __attribute__((noinline)) void polynomial(void)
{
#pragma omp parallel for
	for (long i = 0; i < LENGTH; i++)
		out[i] = MANY_TERMS(MANY_TERMS(in[i], in[i]), in[i]);
}

static __attribute__((noinline)) void roots(void)
{
#pragma omp parallel for
	for (long i = 0; i < LENGTH; i++)
		out[i] = sqrt(out[i] + in[i]);
}

static __attribute__((noinline)) void sums(void)
{
#pragma omp parallel for
	for (long i = 0; i < LENGTH; i++)
		out[i] += in[i];
}

int main(void)
{
	for (long i = 0; i < LENGTH; i++)
		in[i] = 0.25;
	for (int step = 0; step < STEPS; step++) {
		polynomial();
		roots();
		for (int pass = 0; pass < 4; pass++)
			sums();
	}
	printf("%g\n", SCALE * out[7]);
	return 0;
}
