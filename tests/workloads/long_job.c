// long_job MODE UNIT: work that goes on until the rates have fallen. Its times are multiples of
// UNIT seconds of CPU time, which tests make the time at which the rates first fall.
//
//	phases	three that end where the rates change, a long one, a brief one and a last one
//	steady	one phase
//	call	one phase, with a system call that begins at the full rates and outlasts them
//	filter	one phase, after forbidding perf_event_open on pain of death
//	filter_in_thread	the same in a new thread
//	filter_and_pause	the same as pause, but behind that filter
//	holes	one phase, in which addresses that the program has found free must stay so
//	kernel	a long phase of which a third is in short system calls, and a last one without
//	killed	one long phase, which SIGKILL ends
//	thread, child, pause	a long phase, and then a brief one that begins afresh in that way
//	sleep	a long sleep, and then the brief phase

#include "deny.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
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

static void *work_behind_filter(void *unused)
{
	answer_call(SYS_perf_event_open, SECCOMP_RET_KILL_PROCESS);
	PHASE(bulk, 8);
	return NULL;
}

static void *free_address(void *wanted, size_t size)
{
	void *found = mmap(wanted, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	EXPECT(munmap(found, size) == 0);
	return found;
}

/** A symmetric heap is placed like this: find room, agree on it, and map it with MAP_FIXED. */
static void work_beside_holes(void)
{
	// These are the first places that would take a mapping of one page, of two and of three.
	void *holes[3];
	size_t page = (size_t)getpagesize();
	for (size_t i = 0; i < 3; i++)
		holes[i] = free_address(NULL, (i + 1) * page);
	for (int unit = 0; unit < 8; unit++) {
		bulk(unit_s);
		for (size_t i = 0; i < 3; i++)
			EXPECT(free_address(holes[i], (i + 1) * page) == holes[i]);
	}
}

static void work_partly_in_kernel(void)
{
	static char block[1 << 16];
	int fd = open("/dev/urandom", O_RDONLY);
	FOR_CPU_SECONDS(80 * unit_s) {
		double before_s = THREAD_SECONDS();
		for (int i = 0; i < 8; i++)
			EXPECT(read(fd, block, sizeof block) > 0);
		bulk(2 * (THREAD_SECONDS() - before_s));
	}
	last(4 * unit_s);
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
	pthread_t thread;
	if (MODE("filter_in_thread"))
		return pthread_create(&thread, NULL, work_behind_filter, NULL) ||
		       pthread_join(thread, NULL);
	if (MODE("holes") || MODE("kernel")) {
		(MODE("holes") ? work_beside_holes : work_partly_in_kernel)();
		return 0;
	}
	bool pauses = MODE("pause") || MODE("filter_and_pause");
	if (MODE("filter") || MODE("filter_and_pause"))
		answer_call(SYS_perf_event_open, SECCOMP_RET_KILL_PROCESS);
	if (MODE("call")) {
		PHASE(first, 0.9);
		make_long_call();
	}
	if (MODE("sleep"))
		usleep((useconds_t)(5e6 * unit_s));
	else
		PHASE(bulk, 8);

	if (MODE("thread"))
		EXPECT(!pthread_create(&thread, NULL, begin_afresh, NULL) &&
		       !pthread_join(thread, NULL));
	if (MODE("child") && fork() == 0)
		begin_afresh(NULL);
	if (pauses) {
		int (*control)(int, ...) = (int (*)(int, ...))dlsym(RTLD_DEFAULT, "MPI_Pcontrol");
		EXPECT(control);
		control(0);
		unmeasured(0.001);
		control(1);
	}
	if (pauses || MODE("sleep"))
		begin_afresh(NULL);
	wait(NULL);
	return 0;
}
