// A thread pool that a fork handler shuts down, as OpenBLAS's is. It registers before the
// collector.

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#define THREADS 16

void pool_start(void);

static pthread_t threads[THREADS];
static sem_t stop;

static void *wait_for_stop(void *unused)
{
	sem_wait(&stop);
	return NULL;
}

void pool_start(void)
{
	sem_init(&stop, 0, 0);
	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, wait_for_stop, NULL);
}

static void before_fork(void)
{
	for (int i = 0; i < THREADS; i++)
		sem_post(&stop);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

static void in_child(void)
{
	close(dup(STDIN_FILENO));
}

__attribute__((constructor)) static void construct(void)
{
	pthread_atfork(before_fork, NULL, in_child);
}
