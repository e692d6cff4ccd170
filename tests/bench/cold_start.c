// cold_start BYTES TOTAL: as stream.c, but print the share of the time that is lost after stops.
//
// Two whole runs differ by more than that on a noisy machine. So each turn is its own control: its
// first half takes longer than its second by what the cold caches cost.

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define PIECE ((size_t)1 << 16) // elements
#define SHORTEST_STOP_S 0.01

static double now_s(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	size_t pieces = (size_t)strtod(argv[1], NULL) / sizeof(double) / PIECE;
	size_t steps = (size_t)strtod(argv[2], NULL) / sizeof(double) / PIECE;
	double *values = calloc(pieces * PIECE + steps, sizeof *values);
	if (!values)
		return 1;
	double *ends_s = values + pieces * PIECE, lost_s = 0, all_s = 0;
	for (size_t step = 0, first = 0; step < steps; step++) {
		for (size_t i = 0; i < PIECE; i++)
			values[step % pieces * PIECE + i] += 1;
		ends_s[step] = now_s();
		if (!step || ends_s[step] - ends_s[step - 1] < SHORTEST_STOP_S)
			continue;
		// The first pass takes page faults, so its turns are left out.
		size_t half = (step - 1 - first) / 2;
		if (first > pieces) {
			lost_s +=
				2 * ends_s[first + half] - ends_s[first] - ends_s[first + 2 * half];
			all_s += ends_s[first + 2 * half] - ends_s[first];
		}
		first = step;
	}
	printf("%g\n", lost_s / all_s);
	free(values);
	return 0;
}
