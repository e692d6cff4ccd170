// Work that a fixed period would always sample at the same point.
//
// `rhythm threads` starts threads that live for about 2 ms, 80% of it in `first`. The main thread
// then works for 0.5 s in `steady`. `rhythm brief` does one such thread's work, and `rhythm bursts`
// repeats it between sleeps. `rhythm clock HZ` spends the first half of each 1/HZ seconds in
// `first`, and the second half in libm. On a shared CPU it may run mostly in one half, so it
// reports the share that `first` really had.

#include "work.h"

#include <math.h>
#include <pthread.h>

#define SPIN_UNTIL(clock, end_s, turns)                                                            \
	while (clock_seconds(clock) < (end_s))                                                     \
		for (long turn = 0; turn < (turns); turn++)                                        \
	__asm__ volatile("" : "+r"(turn))

static NOINLINE void first(clockid_t clock, double end_s, long turns)
{
	SPIN_UNTIL(clock, end_s, turns);
}

static NOINLINE void last(double end_s)
{
	SPIN_UNTIL(CLOCK_THREAD_CPUTIME_ID, end_s, 30000);
}

static void *brief(void *unused)
{
	double start_s = THREAD_SECONDS();
	first(CLOCK_THREAD_CPUTIME_ID, start_s + 0.00168, 30000);
	last(start_s + 0.0021);
	return NULL;
}

static NOINLINE void steady(double end_s)
{
	SPIN_UNTIL(CLOCK_THREAD_CPUTIME_ID, end_s, 30001);
}

int main(int argc, char **argv)
{
	for (int i = 0; MODE("threads") && i < 700; i++) {
		pthread_t thread;
		pthread_create(&thread, NULL, brief, NULL);
		pthread_join(thread, NULL);
	}
	for (int i = 0; MODE("bursts") && i < 150; i++) {
		nanosleep(&(struct timespec){.tv_nsec = 300000}, NULL);
		brief(NULL);
	}
	if (MODE("threads"))
		steady(THREAD_SECONDS() + 0.5);
	if (MODE("brief"))
		brief(NULL);
	static volatile double value = 1.5, result;
	double first_s = 0;
	while (MODE("clock") && THREAD_SECONDS() < 1.5) {
		double period_s = 1 / strtod(argv[2], NULL);
		double start_s =
			floor(clock_seconds(CLOCK_MONOTONIC) / period_s - 0.25) * period_s +
			period_s / 4;
		first_s -= THREAD_SECONDS();
		first(CLOCK_MONOTONIC, start_s + period_s / 2, 2000);
		first_s += THREAD_SECONDS();
		while (clock_seconds(CLOCK_MONOTONIC) < start_s + period_s)
			for (int i = 0; i < 20; i++)
				result = tgamma(value);
	}
	fprintf(stderr, "first_pct=%f\n", 100 * first_s / THREAD_SECONDS());
	return result < 0;
}
