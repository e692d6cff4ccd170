// Forbids perf_event_open to itself, with the errno given, and then starts a thread.

#include "../deny.h"

#include <pthread.h>

DEFINE_WORK(work)

static void *worker(void *unused)
{
	work(0.3);
	return NULL;
}

int main(int argc, char **argv)
{
	EXPECT(argc == 2);
	deny(SYS_perf_event_open, (unsigned)strtoul(argv[1], NULL, 10));
	pthread_t thread;
	pthread_create(&thread, NULL, worker, NULL);
	pthread_join(thread, NULL);
	report_cpu();
	return 0;
}
