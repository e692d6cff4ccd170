// traffic LENGTH REPEATS: loops whose traffic with memory is known, over LENGTH numbers, and loops
// of pure arithmetic. LENGTH is a multiple of ROW.

#include <stdio.h>
#include <stdlib.h>

#define KERNEL static __attribute__((noinline))
#define ROW 4096L
#define SMALL 512L

KERNEL void fill(long n, double *a, double value)
{
	for (long i = 0; i < n; i++)
		a[i] = value;
}

KERNEL double total(long n, const double *a)
{
	double sum = 0;
	for (long i = 0; i < n; i++)
		sum += a[i];
	return sum;
}

KERNEL void update(long n, double *a)
{
	for (long i = 0; i < n; i++)
		a[i] = a[i] * 0.5 + 1;
}

/** The array is volatile, since the addresses of a gather would not be followed. */
KERNEL void one_field(long n, volatile double *a)
{
	for (long i = 0; i < n; i += 8)
		a[i] = a[i] * 0.5 + 1;
}

/** Each number is loaded three times, from three rows. */
KERNEL void stencil(long n, long row, double *restrict to, const double *restrict from)
{
	for (long i = row; i < n - row; i++)
		to[i] = 0.25 * (from[i - row] + from[i] + from[i + row]);
}

/** Each number is loaded eight times, and the square roots keep the loop far from memory's roof. */
KERNEL void filter(long n, double *restrict to, const volatile double *from)
{
	for (long i = 0; i < n - 8; i++)
		to[i] = __builtin_sqrt(from[i] + from[i + 1] + from[i + 2] + from[i + 3]) +
			__builtin_sqrt(from[i + 4] + from[i + 5] + from[i + 6] + from[i + 7]);
}

KERNEL void small(double *restrict to, const double *restrict from)
{
	for (long i = 0; i < SMALL; i++)
		to[i] += from[i];
}

KERNEL void divide(double *restrict to, const double *restrict from)
{
	for (long i = 0; i < SMALL; i++)
		to[i] = from[i] / from[i + SMALL];
}

int main(int argc, char **argv)
{
	long n = strtol(argv[1], NULL, 10);
	double *a = aligned_alloc(4096, (size_t)n * sizeof *a), sum = 0;
	if (!a)
		return 1;
	for (long i = 0; i < n; i += 512)
		a[i] = 1;
	for (long repeat = strtol(argv[2], NULL, 10); repeat > 0; repeat--) {
		fill(n, a, argc);
		sum += total(n, a);
		update(n, a);
		one_field(n, a);
		stencil(n / 2, ROW * argc / 3, a, a + n / 2);
		filter(n / 4, a, a + n / 2);
		for (long done = 0; done < n; done += SMALL) {
			small(a, a + SMALL);
			divide(a, a + SMALL);
		}
	}
	printf("%g\n", sum);
	free(a);
	return 0;
}
