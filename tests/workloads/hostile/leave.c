// Every way out of a process, each before the first flush.

#include "../work.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

static sem_t worked;
static int terminates;

DEFINE_WORK(work)
DEFINE_WORK(thread_work)

static void *still_running(void *outlives_main)
{
	thread_work(0.2);
	if (terminates) {
		kill(getpid(), SIGTERM);
		EXPECT(write(STDOUT_FILENO, "survived\n", 9) == 9);
		_exit(0);
	}
	sem_post(&worked);
	while (!outlives_main)
		;
	return NULL;
}

/** As MPI libraries and Fortran run-times do. */
static void print_and_raise(int signo)
{
	EXPECT(write(STDOUT_FILENO, "caught\n", 7) == 7);
	raise(signo);
}

static NOINLINE int overflow(volatile char *previous)
{
	volatile char frame[4096];
	frame[0] = *previous;
	return frame[0] == 1 ? 0 : overflow(frame) + frame[0];
}

int main(int argc, char **argv)
{
	terminates = MODE("term");
	sem_init(&worked, 0, 0);
	work(0.2);
	pthread_t thread;
	pthread_create(&thread, NULL, still_running, MODE("pthread_exit") ? argv : NULL);
	if (MODE("pthread_exit"))
		pthread_exit(NULL);
	sem_wait(&worked);

	if (MODE("_exit"))
		_exit(3);
	if (MODE("quick_exit"))
		quick_exit(4);
	if (MODE("abort"))
		abort();
	if (MODE("handled"))
		sigaction(SIGSEGV,
			  &(struct sigaction){.sa_handler = print_and_raise,
					      .sa_flags = (int)SA_RESETHAND},
			  NULL);
	if (MODE("crash") || MODE("handled"))
		*(volatile int *)(long)argc = 1;
	if (MODE("overflow"))
		return overflow(argv[0]);
	return 0;
}
