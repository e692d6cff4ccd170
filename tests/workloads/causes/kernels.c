// kernels NAME: a hot loop that one known cause keeps from being vectorised. -DSIMD and -DRESTRICT
// apply the remedies that change the source, as does -DMENDED. Link it with helper.c. It runs for a
// fixed CPU time or -DROUNDS, and prints how many rounds it made.

#include <assert.h>
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define KERNEL __attribute__((noinline))
#ifdef RESTRICT
#define APART restrict
#else
#define APART
#endif

enum {
	LENGTH = 1024,
};

double helper(double x);

double a[LENGTH + 16], b[LENGTH + 16], c[LENGTH + 16];
int places[LENGTH];

KERNEL void roots(int n, const double *restrict x, double *restrict y);
KERNEL double sum(int n, const double *restrict x, const double *restrict y);
KERNEL void overlap(int n, const int *place, const double *APART x, double *APART y);
KERNEL void two_overlaps(int n, const int *place, const double *x, double *y);
KERNEL void powers(int n, const int *place, const double *APART x, double *APART y);
KERNEL void calls(int n, const double *restrict x, double *restrict y);
KERNEL void waves(int n, const double *restrict x, double *restrict y);
KERNEL void chain(int n, const double *restrict x, double *restrict y);
KERNEL void plain(int n, const double *restrict x, double *restrict y);
KERNEL void largest(int n, const double *restrict x, double *restrict y);
KERNEL void steps(int n, const double *restrict x, double *restrict y);
KERNEL void clip(int n, const double *restrict x, double *restrict y);
KERNEL void floors(int n, const double *restrict x, double *restrict y);
KERNEL void cube(int n, const double *restrict x, double *restrict y);
KERNEL void angles(int n, const double *restrict x, double *restrict y);
KERNEL void quotients(int n, const double *restrict x, double *restrict y);
KERNEL void guarded(int n, const double *restrict x, double *restrict y);
KERNEL void guarded_once(int n, const double *restrict x, double *restrict y);
KERNEL void clamp(int n, const double *restrict x, double *restrict y);
KERNEL void decay(int n, const double *restrict x, double *restrict y);
KERNEL void histogram(int n, const double *restrict x, double *restrict y);

void roots(int n, const double *restrict x, double *restrict y)
{
	for (int i = 0; i < n; i++) // the loop of roots
		y[i] = sqrt(x[i]);
}

double sum(int n, const double *restrict x, const double *restrict y)
{
	double total = 0;
#ifdef SIMD
#pragma omp simd reduction(+ : total)
#endif
	for (int i = 0; i < n; i++) // the loop of sum
		total += x[i] * y[i];
	return total;
}

void overlap(int n, const int *place, const double *APART x, double *APART y)
{
	for (int i = 0; i < n; i++) { // the loop of overlap
		double v = x[place[i]];
		y[i] = (((v * 0.5 + 1) * v + 2) * v + 3) * v / (v + 4);
	}
}

void two_overlaps(int n, const int *place, const double *x, double *y)
{
	overlap(n, place, x, y);
	for (int i = 0; i < n; i++) {
		double v = x[place[i]];
		y[i] = (((v * 0.5 + 1) * v + 2) * v + 3) * v / (v + 5);
	}
}

void powers(int n, const int *place, const double *APART x, double *APART y)
{
	for (int i = 0; i < n; i++) // the loop of powers
		y[i] = pow(x[place[i]], 1.4);
}

void calls(int n, const double *restrict x, double *restrict y)
{
	for (int i = 0; i < n; i++) // the loop of calls
		y[i] = helper(x[i]);
}

void waves(int n, const double *restrict x, double *restrict y)
{
	for (int i = 0; i < n; i++) // the loop of waves
		y[i] = exp(x[i]);
}

void chain(int n, const double *restrict x, double *restrict y)
{
	for (int i = 1; i < n; i++) // the loop of chain
		y[i] = y[i - 1] * 0.5 + x[i];
}

void plain(int n, const double *restrict x, double *restrict y)
{
	for (int i = 0; i < n; i++) // the loop of plain
		y[i] = ((x[i] * 0.5 + 1) * x[i] + 2) * x[i] + 3;
}

void largest(int n, const double *restrict x, double *restrict y)
{
	double most = 0;
#ifdef SIMD
#pragma omp simd reduction(max : most)
#endif
	for (int i = 0; i < n; i++) // the loop of largest
		most = x[i] > most ? x[i] : most;
	y[0] = most;
}

void steps(int n, const double *restrict x, double *restrict y)
{
	double place = 0, step = x[0];
	for (int i = 0; i < n; i++) { // the loop of steps
		y[i] = place * place;
		place += step;
	}
}

void clip(int n, const double *restrict x, double *restrict y)
{
	for (int i = 0; i < n; i++)
		y[i] = fmin(x[i], 3); // the line of clip
}

void floors(int n, const double *restrict x, double *restrict y)
{
	for (int i = 0; i < n; i++)
		y[i] = nearbyint(x[i]); // the line of floors
}

void cube(int n, const double *restrict x, double *restrict y)
{
	for (int i = 0; i < n; i++)
#ifdef MENDED
		y[i] = x[i] * x[i] * x[i];
#else
		y[i] = pow(x[i], 3); // the line of cube
#endif
}

void angles(int n, const double *restrict x, double *restrict y)
{
#ifdef MENDED
	for (int i = 0; i < n; i++)
		y[i] = sin(x[i]);
	for (int i = 0; i < n; i++)
		y[i] += 2 * cos(x[i]);
#else
	for (int i = 0; i < n; i++)  // the loop of angles
		y[i] = sin(x[i]) + 2 * cos(x[i]);
#endif
}

void quotients(int n, const double *restrict x, double *restrict y)
{
	const double complex *from = (const double complex *)x;
	for (int i = 0; i < n / 2; i++)
		((double complex *)y)[i] = from[i] / from[i + 1]; // the line of quotients
}

void guarded(int n, const double *restrict x, double *restrict y)
{
	for (int i = 0; i < n; i++) {
		assert(x[i] > 0);
		y[i] = x[i] + 1;
	}
}

// The rest only look like loops that have a remedy.

void guarded_once(int n, const double *restrict x, double *restrict y)
{
	assert(n > 0);
	for (int i = 0; i < n; i++)
		y[i] = x[i] + 1;
}

void clamp(int n, const double *restrict x, double *restrict y)
{
	double level = 1;
	for (int i = 0; i < n; i++) {
		double next = 0.5 * level + x[i];
		y[i] = level = next < 3 ? next : 3;
	}
}

void decay(int n, const double *restrict x, double *restrict y)
{
	double level = 1;
	for (int i = 0; i < n; i++)
		level = exp(-level * x[i]);
	y[0] = level;
}

void histogram(int n, const double *restrict x, double *restrict y)
{
	for (int i = 0; i < n; i++)
		y[places[i]] += x[i];
}

#ifdef ROUNDS
#define GOES_ON (rounds < ROUNDS)
#else
#define GOES_ON (clock() < CLOCKS_PER_SEC * 3 / 10)
#endif
#define CHOSEN(name) (argc > 1 && strcmp(argv[1], name) == 0)
#define REPEAT(call)                                                                               \
	while (GOES_ON)                                                                            \
		for (int repeat = 0; repeat < 500; repeat++, rounds++) {                           \
			call;                                                                      \
			__asm__ volatile("" : : : "memory");                                       \
		}

int main(int argc, char **argv)
{
	long rounds = 0;
	volatile int n = LENGTH;
	double *volatile x = a, *volatile y = b;
	for (int i = 0; i < LENGTH; i++) {
		a[i] = 1 + i % 7;
		places[i] = i * 7 % LENGTH;
	}
	if (CHOSEN("roots"))
		REPEAT(roots(n, x, y))
	if (CHOSEN("sum"))
		REPEAT(c[0] = sum(n, x, y))
	if (CHOSEN("overlap"))
		REPEAT(overlap(n, places, x, y))
	if (CHOSEN("two_overlaps"))
		REPEAT(two_overlaps(n, places, x, y))
	if (CHOSEN("powers"))
		REPEAT(powers(n, places, x, y))
	if (CHOSEN("calls"))
		REPEAT(calls(n, x, y))
	if (CHOSEN("waves"))
		REPEAT(waves(n, x, y))
	if (CHOSEN("chain"))
		REPEAT(chain(n, x, y))
	if (CHOSEN("plain"))
		REPEAT(plain(n, x, y))
	static const struct {
		const char *name;
		void (*run)(int n, const double *restrict x, double *restrict y);
	} others[] = {
		{"largest", largest},     {"steps", steps},     {"clip", clip},
		{"floors", floors},       {"cube", cube},       {"angles", angles},
		{"quotients", quotients}, {"guarded", guarded}, {"guarded_once", guarded_once},
		{"clamp", clamp},         {"decay", decay},     {"histogram", histogram}};
	for (size_t i = 0; i < sizeof others / sizeof *others; i++)
		if (CHOSEN(others[i].name))
			REPEAT(others[i].run(n, x, y))
	printf("%g %ld\n", b[5] + c[0], rounds);
	return 0;
}
