// Another preloaded tool, which wraps what the collector wraps and prints what it saw.

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

static int threads;

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *),
		   void *argument)
{
	threads++;
	__typeof__(pthread_create) *next = dlsym(RTLD_NEXT, "pthread_create");
	return next(thread, attributes, routine, argument);
}

__attribute__((destructor)) static void report(void)
{
	if (threads)
		printf("the other tool saw %d\n", threads);
}
