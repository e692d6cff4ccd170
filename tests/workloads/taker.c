// taker SECONDS [SLEEP [MIB]]: work for that much CPU time in that much memory, with a sleep in the
// middle. It prints the start and the end of each spell in which it ran without a break.

#include "work.h"

#ifdef WITH_MPI
#include <mpi.h>
#endif

#define BREAK_S 0.002

static void work(double seconds)
{
	double begin_s = clock_seconds(CLOCK_MONOTONIC), last_s = begin_s;
	for (double until = THREAD_SECONDS() + seconds; THREAD_SECONDS() < until;) {
		for (int i = 0; i < 20000; i++) {
			double now_s = clock_seconds(CLOCK_MONOTONIC);
			if (now_s - last_s > BREAK_S) {
				printf("%f %f\n", begin_s, last_s);
				begin_s = now_s;
			}
			last_s = now_s;
		}
	}
	printf("%f %f\n", begin_s, last_s);
}

#ifdef IN_THREAD
#include <pthread.h>

static void *work_in_thread(void *seconds)
{
	work(*(double *)seconds);
	return NULL;
}
#endif

int main(int argc, char **argv)
{
	setlinebuf(stdout);
#ifdef WITH_MPI
	MPI_Init(&argc, &argv);
#endif
	double seconds = strtod(argv[1], NULL), sleep_s = argc > 2 ? strtod(argv[2], NULL) : 0;
#ifdef IN_THREAD
	work(0.03); // A main thread without samples would be no worker.
	pthread_t thread;
	EXPECT(pthread_create(&thread, NULL, work_in_thread, &seconds) == 0);
	return pthread_join(thread, NULL);
#endif
	size_t size = argc > 3 ? strtoul(argv[3], NULL, 10) << 20 : 1;
	volatile char *memory = malloc(size);
	EXPECT(memory);
	for (size_t i = 0; i < size; i += 4096)
		memory[i] = 1;
	work(seconds / 2);
	long sleep_ns = (long)(1e9 * sleep_s);
	if (sleep_ns)
		nanosleep(&(struct timespec){sleep_ns / 1000000000, sleep_ns % 1000000000}, NULL);
	work(seconds / 2);
	free((void *)memory);
#ifdef WITH_MPI
	MPI_Finalize();
#endif
	return 0;
}
