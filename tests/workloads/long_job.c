// long_job MODE UNIT: work that goes on until the rates have fallen. Its times are multiples of
// UNIT seconds of CPU time, which tests make the time at which the rates first fall.
//
//	phases	three that end where the rates change, a long one, a brief one and a last one
//	steady	one phase
//	call	one phase, with a system call that begins at the full rates and outlasts them
//	filter	one phase, after forbidding perf_event_open on pain of death
//	killed	one long phase, which SIGKILL ends
//	thread, child, pause	a long phase, and then a brief one that begins afresh in that way
//	sleep	a long sleep, and then the brief phase

#include "deny.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

DEFINE_WORK(first)
DEFINE_WORK(second)
DEFINE_WORK(third)
DEFINE_WORK(bulk)
DEFINE_WORK(brief)
DEFINE_WORK(last)
DEFINE_WORK(unmeasured)

static double unit_s, start_s;

/** Run a phase, and report when it ended. */
#define PHASE(name, units)                                                                         \
	do {                                                                                       \
		name((units)*unit_s);                                                              \
		fprintf(stderr, #name "_end_s=%f\n", clock_seconds(CLOCK_MONOTONIC) - start_s);    \
	} while (0)

static void *begin_afresh(void *unused)
{
	PHASE(brief, 0.9);
	return NULL;
}

static void make_long_call(void)
{
	const size_t size = 1 << 26;
	void *block = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int fd = open("/dev/urandom", O_RDONLY);
	double before_s = THREAD_SECONDS();
	EXPECT(read(fd, block, size) > 0);
	fprintf(stderr, "call_s=%f\n", THREAD_SECONDS() - before_s);
}

int main(int argc, char **argv)
{
	EXPECT(argc == 3);
	start_s = clock_seconds(CLOCK_MONOTONIC);
	unit_s = strtod(argv[2], NULL);
	if (MODE("phases")) {
		PHASE(first, 1);
		PHASE(second, 1);
		PHASE(third, 2);
		PHASE(bulk, 15);
		PHASE(brief, 1);
		PHASE(last, 4);
		return 0;
	}
	if (MODE("killed")) {
		PHASE(bulk, 24);
		raise(SIGKILL);
	}
	if (MODE("filter"))
		answer_call(SYS_perf_event_open, SECCOMP_RET_KILL_PROCESS);
	if (MODE("call")) {
		PHASE(first, 0.9);
		make_long_call();
	}
	if (MODE("sleep"))
		usleep((useconds_t)(5e6 * unit_s));
	else
		PHASE(bulk, 8);

	pthread_t thread;
	if (MODE("thread"))
		EXPECT(!pthread_create(&thread, NULL, begin_afresh, NULL) &&
		       !pthread_join(thread, NULL));
	if (MODE("child") && fork() == 0)
		begin_afresh(NULL);
	if (MODE("pause")) {
		int (*control)(int, ...) = (int (*)(int, ...))dlsym(RTLD_DEFAULT, "MPI_Pcontrol");
		EXPECT(control);
		control(0);
		unmeasured(0.001);
		control(1);
	}
	if (MODE("pause") || MODE("sleep"))
		begin_afresh(NULL);
	wait(NULL);
	return 0;
}
