// A library that is initialised before the collector. It is the program's allocator, and with its
// lock held it calls what the collector wraps, starting a thread and waiting for it.

#include "../work.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void early_join(void);

static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static __thread __attribute__((tls_model("initial-exec"))) int spare_allocations;
static pthread_t thread;
static sem_t started;

DEFINE_WORK(early_work)

static void *early_thread(void *unused)
{
	sem_post(&started);
	early_work(0.3);
	return NULL;
}

static void set_up(void)
{
	struct sigaction action;
	sigset_t mask;
	stack_t stack;
	sigaction(SIGURG, NULL, &action);
	pthread_sigmask(SIG_BLOCK, NULL, &mask);
	sigaltstack(NULL, &stack);
	close(dup(STDIN_FILENO));
	sem_init(&started, 0, 0);
	spare_allocations = 1; // libc's own, for the thread's TLS
	pthread_create(&thread, NULL, early_thread, NULL);
	spare_allocations = 0;
	sem_wait(&started);
}

static void pass_through_lock(void)
{
	static bool ready;
	if (spare_allocations > 0) {
		spare_allocations--;
		return;
	}
	if (pthread_mutex_lock(&lock) != 0)
		__builtin_trap(); // re-entered, which would deadlock a real allocator
	if (!ready) {
		ready = true;
		set_up();
	}
	pthread_mutex_unlock(&lock);
}

void *malloc(size_t size)
{
	pass_through_lock();
	return __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
	pass_through_lock();
	return __libc_calloc(count, size);
}

__attribute__((constructor)) static void construct(void)
{
	void *volatile block = malloc(1);
	free(block);
}

void early_join(void)
{
	pthread_join(thread, NULL);
}
