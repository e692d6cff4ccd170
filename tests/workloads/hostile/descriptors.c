// Closes every descriptor over and over, and opens its own under the same numbers, while other
// threads start, flush and end. Nothing of the collector's may reach those files.

#include "../work.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILES 8
#define FIRST 3

static atomic_int stop;

DEFINE_WORK(work)

static void *brief(void *unused)
{
	return NULL;
}

static void *worker(void *unused)
{
	work(1.2); // past a flush
	for (int i = 0; i < repeats(300); i++) {
		pthread_t thread;
		pthread_create(&thread, NULL, brief, NULL);
		pthread_join(thread, NULL);
	}
	stop = 1;
	return NULL;
}

int main(void)
{
	for (int fd = FIRST; fd < 64; fd++)
		EXPECT(fcntl(fd, F_GETFD) < 0);
	pthread_t thread;
	pthread_create(&thread, NULL, worker, NULL);
	for (int round = 0; !stop; round++) {
		if (round % 2)
			closefrom(FIRST);
		for (int fd = FIRST; fd < FIRST + 2 * FILES; fd++)
			close(fd);
		int own = open("own-file", O_RDWR | O_CREAT, 0600);
		for (int fd = FIRST; fd < FIRST + FILES; fd++)
			EXPECT(dup2(own, fd) == fd);
		usleep(20);
		struct stat status;
		for (int fd = FIRST; fd < FIRST + FILES; fd++)
			EXPECT(fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
			       status.st_size == 0);
	}
	pthread_join(thread, NULL);
	report_cpu();
	return 0;
}
