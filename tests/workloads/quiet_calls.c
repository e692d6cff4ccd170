// Prints errno and the floating-point exception flags after calls that block, but succeed.

#include <errno.h>
#include <fenv.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static void *nap(void *unused)
{
	usleep(23456);
	return NULL;
}

int main(void)
{
	feclearexcept(FE_ALL_EXCEPT);
	errno = 77;
	for (int i = 0; i < 3; i++) {
		pthread_t thread;
		pthread_create(&thread, NULL, nap, NULL);
		pthread_join(thread, NULL);
		nap(NULL);
	}
	int error = errno;
	printf("%d %d\n", error, fetestexcept(FE_ALL_EXCEPT));
}
