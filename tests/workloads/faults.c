// In two threads, `touch` faults once and `spin` does not, in turn every few microseconds.
// With "fork", a child does the same as the second thread.

#include "work.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGES 500
#define ROUNDS 100

static NOINLINE void touch(volatile char *page)
{
	*page = 1;
	for (long turn = 0; turn < 500; turn++)
		__asm__ volatile("" : "+r"(turn));
}

static NOINLINE void spin(void)
{
	for (long turn = 0; turn < 4000; turn++)
		__asm__ volatile("" : "+r"(turn));
}

static void *alternate(void *unused)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	for (int round = 0; round < ROUNDS; round++) {
		char *memory =
			mmap(NULL, PAGES * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		EXPECT(memory != MAP_FAILED);
		madvise(memory, PAGES * page, MADV_NOHUGEPAGE);
		for (size_t i = 0; i < PAGES; i++) {
			touch(memory + i * page);
			spin();
		}
		munmap(memory, PAGES * page);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;
	pid_t child = MODE("fork") ? fork() : -1;
	if (child < 0)
		pthread_create(&thread, NULL, alternate, NULL);
	alternate(NULL);
	if (child < 0)
		pthread_join(thread, NULL);
	else if (child > 0)
		wait(NULL);
	fprintf(stderr, "faults=%d\n", 2 * ROUNDS * PAGES);
	return 0;
}
