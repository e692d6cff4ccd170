// timeline_patterns KIND: a run whose timeline is known. Its parts are timed by the clock, and it
// prints when the first began, in seconds since 1970.

#include <stdio.h>
#include <string.h>
#include <time.h>

static volatile double sink;

static double now_s(void)
{
	struct timespec now;
	clock_gettime(CLOCK_REALTIME, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

#define PHASE(name, factor)                                                                        \
	static __attribute__((noinline)) void name(double until_s)                                 \
	{                                                                                          \
		while (now_s() < until_s)                                                          \
			for (int i = 0; i < 20000; i++)                                            \
				sink = sink * (factor) + 1;                                        \
	}
PHASE(set_up, 0.1)
PHASE(solve, 0.2)
PHASE(search, 0.3)
PHASE(write_out, 0.4)

static void sleep_until(double until_s)
{
	struct timespec until = {(time_t)until_s,
				 (long)((until_s - (double)(time_t)until_s) * 1e9)};
	clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &until, NULL);
}

int main(int argc, char **argv)
{
	const char *kind = argc > 1 ? argv[1] : "steady";
	double start_s = now_s();
	printf("%.6f\n", start_s);
	if (strcmp(kind, "phases") == 0) {
		set_up(start_s + 0.6);
		solve(start_s + 1.6);
		write_out(start_s + 2);
		return 0;
	}
	const int rounds = strcmp(kind, "stalls") == 0 || strcmp(kind, "pauses") == 0 ? 5 : 50;
	const double length_s = (strcmp(kind, "slows") == 0 ? 4.0 : 2.0) / rounds;
	for (int round = 0; round < rounds; round++) {
		double end_s = start_s + (round + 1) * length_s;
		double rest = strcmp(kind, "slows") == 0    ? 0.05 + 0.8 * round / rounds
			      : strcmp(kind, "pauses") == 0 ? 0.22
							    : 0.3;
		solve(end_s - rest * length_s);
		(strcmp(kind, "stalls") == 0 ? sleep_until : search)(end_s);
	}
	return 0;
}
