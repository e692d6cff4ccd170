// locks_held LIBRARY: runs a newly loaded library past a flush while another thread holds the
// loader's lock and any allocation is fatal. A handler that needs either hangs or traps.

#include "../work.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <semaphore.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);

static volatile int forbidden;
static sem_t held, released;

static void check(void)
{
	if (forbidden)
		__builtin_trap();
}

void *malloc(size_t size)
{
	check();
	return __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
	check();
	return __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size)
{
	check();
	return __libc_realloc(memory, size);
}

static int hold(struct dl_phdr_info *info, size_t size, void *unused)
{
	sem_post(&held);
	sem_wait(&released);
	return 1;
}

static void *holder(void *unused)
{
	dl_iterate_phdr(hold, NULL);
	return NULL;
}

int main(int argc, char **argv)
{
	EXPECT(argc == 2);
	void (*run)(double) = dlsym(dlopen(argv[1], RTLD_NOW), "run");
	sem_init(&held, 0, 0);
	sem_init(&released, 0, 0);
	pthread_t thread;
	pthread_create(&thread, NULL, holder, NULL);
	sem_wait(&held);
	forbidden = 1;
	run(0.8);
	forbidden = 0;
	sem_post(&released);
	return pthread_join(thread, NULL);
}
