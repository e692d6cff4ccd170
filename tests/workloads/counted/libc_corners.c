// libc_corners MODE: work for a while, and use a part of libc that the counting library touches
// too.

#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static sigjmp_buf resume;
static void (*earlier_handler)(int);

static __attribute__((noinline)) int work(void *unused)
{
	volatile double sum = 0;
	for (int i = 0; i < 10000000; i++)
		sum = sum + 1;
	return 7;
}

static void first_handler(int signo)
{
	siglongjmp(resume, 1);
}

static void second_handler(int signo)
{
	earlier_handler(signo);
}

int main(int argc, char **argv)
{
	thrd_t thread;
	int result = 0;
	if (strcmp(argv[1], "thrd_create") == 0 &&
	    thrd_create(&thread, work, NULL) == thrd_success) {
		work(NULL);
		thrd_join(thread, &result);
	} else {
		result = work(NULL);
	}
	if (strcmp(argv[1], "sigset") == 0) {
		signal(SIGSEGV, first_handler);
		earlier_handler = sigset(SIGSEGV, second_handler);
		if (!sigsetjmp(resume, 1))
			raise(SIGSEGV);
		result += earlier_handler != first_handler;
	}
	printf("%d\n", result);
	fflush(stdout);
	if (strcmp(argv[1], "quick_exit") == 0)
		quick_exit(0);
}
