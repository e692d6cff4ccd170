// plugin_host ROUNDS SECONDS LIBRARY...: load each library in turn, call its `run`, and unload it.
// A thread that then sleeps makes the call, so its samples outlive the library.

#include "work.h"

#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>

static sem_t go, done;
static void (*run)(double);
static double seconds;

static void *caller(void *unused)
{
	while (sem_wait(&go) == 0 && run) {
		run(seconds);
		sem_post(&done);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	EXPECT(argc > 3);
	seconds = strtod(argv[2], NULL);
	sem_init(&go, 0, 0);
	sem_init(&done, 0, 0);
	pthread_t thread;
	pthread_create(&thread, NULL, caller, NULL);
	int same_address = 1;
	for (long round = strtol(argv[1], NULL, 10); round > 0; round--) {
		for (int i = 3; i < argc; i++) {
			void *library = dlopen(argv[i], RTLD_NOW);
			EXPECT(library);
			void *entry = dlsym(library, "run");
			same_address &= !run || entry == (void *)run;
			EXPECT((run = entry));
			sem_post(&go);
			sem_wait(&done);
			dlclose(library);
		}
	}
	run = NULL;
	sem_post(&go);
	pthread_join(thread, NULL);
	fprintf(stderr, "same_address=%d\n", same_address);
	report_cpu();
	return 0;
}
