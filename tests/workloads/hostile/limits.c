// 200 threads under tight limits. Prints how much it can then open and lock, and ends with every
// descriptor in use.

#include "../work.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#define THREADS 200

static pthread_barrier_t barrier;

DEFINE_WORK(work)

static void *worker(void *unused)
{
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	return NULL;
}

static void *last_worker(void *unused)
{
	work(0.3);
	return NULL;
}

static void print_pinned(void)
{
	FILE *status = fopen("/proc/self/status", "r");
	char line[256];
	while (fgets(line, sizeof line, status))
		if (strncmp(line, "VmPin", 5) == 0 || strncmp(line, "VmLck", 5) == 0)
			fputs(line, stdout);
	fclose(status);
}

int main(void)
{
	pthread_t threads[THREADS], last;
	pthread_barrier_init(&barrier, NULL, THREADS + 1);
	for (int i = 0; i < THREADS; i++)
		EXPECT(pthread_create(&threads[i], NULL, worker, NULL) == 0);
	pthread_barrier_wait(&barrier);
	pthread_create(&last, NULL, last_worker, NULL);
	pthread_join(last, NULL);
	print_pinned();

	static char pages[1 << 20];
	size_t locked = 0;
	while (locked < sizeof pages && mlock(pages, locked + 4096) == 0)
		locked += 4096;
	int opened = 0;
	while (open("/dev/null", O_RDONLY) >= 0)
		opened++;
	printf("locked %zu, opened %d\n", locked, opened);

	pthread_barrier_wait(&barrier);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	report_cpu();
	return 0;
}
