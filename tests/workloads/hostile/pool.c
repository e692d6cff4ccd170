// Forks with pool_library.c's threads running. Waiting on the collector would show as CPU time.

#include "../work.h"

#include <sys/wait.h>
#include <unistd.h>

void pool_start(void);

DEFINE_WORK(work)

int main(void)
{
	for (int round = 0; round < 5; round++) {
		pool_start();
		pid_t child = fork();
		if (child == 0)
			_exit(0);
		EXPECT(waitpid(child, NULL, 0) == child);
	}
	EXPECT(clock_seconds(CLOCK_PROCESS_CPUTIME_ID) < 1);
	work(0.3);
	return 0;
}
