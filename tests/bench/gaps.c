// gaps MODE SECONDS: how much time is taken from a thread that spins under 30 frames.
//
// The thread reads the clock without pause and adds up its gaps of over 0.5 us in which no other
// task ran. It keeps apart those in which a signal arrived on its alternate stack, and notes the
// longest of them. With $TURN_PIPES it spins for SECONDS in each turn, and reports each (turn.h).
//
//	one	one call path
//	many	10,000 call paths in turn, which part at the outermost frames
//	floor	one path, under perf's ring at 499 Hz and an empty handler at 100 Hz
//	memory	`many` in THREADS threads (a third argument); prints resident memory halfway and at
// the end

#include "kernel_support.h"
#include "turn.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DEPTH 30
#define PATHS 10000
#define VISIT_NS 30000

// A longer gap without a signal is the hypervisor's doing, and a shorter one than this no other
// task's.
#define LONGEST_INTERRUPT_NS 400000
#define SHORTEST_SWITCH_NS 20000

static char signal_stack[1 << 16];

static __thread struct meter {
	int64_t last_ns;
	int64_t away_ns; // in gaps that are not counted
	int64_t interrupts_ns;
	int64_t signals_ns;
	int64_t longest_signal_ns;
	long switches;
} meter;

static int64_t now_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

/** The kernel ends each signal frame with a word that is not zero, near the top of the stack. */
static bool signal_arrived(void)
{
	static const char zeros[128];
	char *top = signal_stack + sizeof signal_stack - sizeof zeros;
	__asm__ volatile("" ::: "memory");
	bool arrived = memcmp(top, zeros, sizeof zeros) != 0;
	memset(top, 0, sizeof zeros);
	return arrived;
}

static bool was_switched_out(void)
{
	struct rusage usage;
	getrusage(RUSAGE_THREAD, &usage);
	long before = meter.switches;
	meter.switches = usage.ru_nivcsw;
	return meter.switches != before;
}

static void note_gap(int64_t gap_ns)
{
	bool has_signal = signal_arrived();
	if ((gap_ns >= SHORTEST_SWITCH_NS && was_switched_out()) ||
	    (gap_ns > LONGEST_INTERRUPT_NS && !has_signal)) {
		meter.away_ns += gap_ns;
	} else if (!has_signal) {
		meter.interrupts_ns += gap_ns;
	} else {
		meter.signals_ns += gap_ns;
		if (gap_ns > meter.longest_signal_ns)
			meter.longest_signal_ns = gap_ns;
	}
}

static NOINLINE void spin(void)
{
	for (int64_t until_ns = meter.last_ns + VISIT_NS; meter.last_ns < until_ns;) {
		int64_t time_ns = now_ns();
		if (time_ns - meter.last_ns >= 500) {
			note_gap(time_ns - meter.last_ns);
			time_ns = now_ns();
		}
		meter.last_ns = time_ns;
	}
}

static void (*const steps[10])(int, int);

/** Each digit of @path chooses the next frame. */
#define STEP(digit)                                                                                \
	static NOINLINE void step_##digit(int depth, int path)                                     \
	{                                                                                          \
		if (depth)                                                                         \
			steps[path % 10](depth - 1, path / 10);                                    \
		else                                                                               \
			spin();                                                                    \
		__asm__ volatile("" ::"i"(digit));                                                 \
	}

// clang-format off
STEP(0) STEP(1) STEP(2) STEP(3) STEP(4) STEP(5) STEP(6) STEP(7) STEP(8) STEP(9)
	// clang-format on

	static void (*const steps[10])(int, int) = {step_0, step_1, step_2, step_3, step_4,
						    step_5, step_6, step_7, step_8, step_9};

static void measure(double seconds, int paths)
{
	static __thread int path;
	meter = (struct meter){0};
	was_switched_out();
	signal_arrived();
	meter.last_ns = now_ns();
	int64_t end_ns = meter.last_ns + (int64_t)(seconds * 1e9);
	for (; meter.last_ns < end_ns; path = (path + 1) % paths)
		step_0(DEPTH - 1, path);
}

static void take_turns(double seconds, int paths)
{
	for (turns_join(0); turn_begins();) {
		int64_t start_ns = now_ns();
		measure(seconds, paths);
		double ran_ns = (double)(meter.last_ns - start_ns - meter.away_ns);
		dprintf(turn_answers, "cpu_s=%g interrupts=%g signals=%g longest_us=%g\n",
			THREAD_SECONDS(), (double)meter.interrupts_ns / ran_ns,
			(double)meter.signals_ns / ran_ns, (double)meter.longest_signal_ns / 1e3);
	}
}

static void on_tick(int signo)
{
}

static void start_floor(void)
{
	long fd = -1;
	for (int with_kernel = 1; with_kernel >= 0 && fd < 0; with_kernel--) {
		struct perf_event_attr event = task_clock_event(1000000000 / 499, with_kernel);
		fd = syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
	}
	// Read-only, so that the kernel overwrites the ring and nobody need empty it.
	EXPECT(mmap(NULL, 3 * (size_t)getpagesize(), PROT_READ, MAP_SHARED, (int)fd, 0) !=
	       MAP_FAILED);
	sigaction(SIGURG, &(struct sigaction){.sa_handler = on_tick, .sa_flags = SA_ONSTACK}, NULL);
	timer_t timer;
	EXPECT(timer_create(CLOCK_THREAD_CPUTIME_ID,
			    &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGURG},
			    &timer) == 0);
	timer_settime(timer, 0, &(struct itimerspec){{0, 10000000}, {0, 10000000}}, NULL);
}

static void *keep_busy(void *unused)
{
	measure(1e6, PATHS);
	return NULL;
}

static void print_resident(const char *when)
{
	FILE *file = fopen("/proc/self/smaps_rollup", "r");
	char line[256];
	while (fgets(line, sizeof line, file)) {
		if (strncmp(line, "Rss:", 4) == 0)
			fprintf(stderr, "%s_rss_kib=%ld\n", when, strtol(line + 4, NULL, 10));
		if (strncmp(line, "Anonymous:", 10) == 0)
			fprintf(stderr, "%s_own_kib=%ld\n", when, strtol(line + 10, NULL, 10));
	}
	fclose(file);
}

int main(int argc, char **argv)
{
	EXPECT(argc > 2);
	double seconds = strtod(argv[2], NULL);
	if (MODE("memory")) {
		EXPECT(argc > 3);
		pthread_t thread;
		for (long more = strtol(argv[3], NULL, 10) - 1; more > 0; more--)
			pthread_create(&thread, NULL, keep_busy, NULL);
		measure(seconds / 2, PATHS);
		print_resident("halfway");
		measure(seconds / 2, PATHS);
		print_resident("end");
		return 0;
	}

	sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
	if (MODE("floor"))
		start_floor();
	(getenv("TURN_PIPES") ? take_turns : measure)(seconds, MODE("many") ? PATHS : 1);
	return 0;
}
