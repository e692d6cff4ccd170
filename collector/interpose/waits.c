#include "interpose/waits.h"

#include "interpose/quick_clock.h"
#include "sigsafe/handlers.h"
#include "sigsafe/process.h"
#include "sigsafe/sampler.h"

#include <sys/resource.h>

// The time comes from the vDSO, but a thread's CPU time and its count of sleeps take system calls.
// So those are read before a call only if the last reading is this old.
#define READING_LIFE_NS 1000000

// A call that returns sooner than this has not slept.
#define SHORTEST_SLEEP_NS 5000

// Shorter waits are sampled, so that unwinding stays cheap beside them.
#define WAIT_PERIOD_NS 100000

// The kernel brings other threads' CPU time up to date at its tick, which is at most this long.
#define SHORTEST_WATCH_NS (10 * NS_PER_MS)

// A process whose thread has waited this long gets a raw file, even if it has no sample.
#define NOTABLE_WAIT_NS (50 * NS_PER_MS)

// Shares are integers out of this, since floating point would raise the program's exception flags.
#define WHOLE 1024

static THREAD_LOCAL struct wait reading;

/**
 * What the thread's calls have been charged. A call may run inside another, in a signal handler or
 * a stream's own functions, and the outer one must not count that time again.
 */
static THREAD_LOCAL struct {
	uint64_t off_cpu_ns;
	uint64_t sleeps;
} charged;

/** The thread's last look at the other threads of the process. */
static THREAD_LOCAL struct {
	uint64_t time_ns;
	uint64_t cpu_ns;
	uint64_t still_share; // of the time since the look before, in which surely none of them ran
} others;

/** For how long no thread has run while one waited for something outside the job. */
static _Atomic uint64_t standstill_ns;

static struct wait read_thread(uint64_t now_ns)
{
	struct rusage usage = {0};
	uint64_t off_cpu_ns = now_ns - sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	SYS(getrusage, RUSAGE_THREAD, &usage);
	return (struct wait){.begin_ns = now_ns,
			     .off_cpu_ns = off_cpu_ns - charged.off_cpu_ns,
			     .sleeps = (uint64_t)usage.ru_nvcsw - charged.sleeps};
}

static void watch_others(uint64_t now_ns)
{
	if (now_ns - others.time_ns < SHORTEST_WATCH_NS)
		return;
	uint64_t own_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	uint64_t cpu_ns = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - own_ns;
	uint64_t busy_ns = cpu_ns > others.cpu_ns ? cpu_ns - others.cpu_ns : 0;
	uint64_t elapsed_ns = now_ns - others.time_ns;
	others.still_share =
		others.time_ns && busy_ns < elapsed_ns ? WHOLE - WHOLE * busy_ns / elapsed_ns : 0;
	others.time_ns = now_ns;
	others.cpu_ns = cpu_ns;
}

void wait_begin(struct wait *wait, enum blocking_call call)
{
	wait->begin_ns = 0;
	if (!current_sampler || process.stopped)
		return;
	uint64_t now_ns = quick_now_ns();
	if (now_ns - reading.begin_ns > READING_LIFE_NS)
		reading = read_thread(now_ns);
	if (!blocking_call_waits_in_job(call))
		watch_others(now_ns);
	*wait = (struct wait){.begin_ns = now_ns,
			      .standstill_ns = standstill_ns,
			      .off_cpu_ns = reading.off_cpu_ns,
			      .sleeps = reading.sleeps};
}

/** The share of @wait, which has taken @weight_ns, in which the process stood still. */
static uint64_t still_share(const struct wait *wait, enum blocking_call call, uint64_t now_ns,
			    uint64_t weight_ns)
{
	uint64_t total_ns = standstill_ns;
	if (blocking_call_waits_in_job(call)) {
		uint64_t still_ns = total_ns - wait->standstill_ns;
		return still_ns < weight_ns ? WHOLE * still_ns / weight_ns : WHOLE;
	}
	watch_others(now_ns);
	// Threads that waited at the same time add that time only once.
	uint64_t reached_ns = wait->standstill_ns + weight_ns * others.still_share / WHOLE;
	while (total_ns < reached_ns &&
	       !atomic_compare_exchange_weak(&standstill_ns, &total_ns, reached_ns))
		;
	return others.still_share;
}

struct charge {
	enum blocking_call call;
	uint64_t weight_ns;
	uint64_t still_ns;
};

static void add_wait(void *argument)
{
	const struct charge *charge = argument;
	sampler_add_wait(current_sampler, charge->call, charge->weight_ns, charge->still_ns);
}

static __attribute__((noinline)) void charge_wait(struct charge charge)
{
	int saved_errno = errno;
	sys_sigset mask = sys_block_signals();
	if (sys_lock(&current_sampler->lock, 0)) {
		getcontext(&current_sampler->wait_context);
		call_on_own_stack(add_wait, &charge);
		sys_unlock(&current_sampler->lock);
	}
	sys_restore_signals(mask);
	errno = saved_errno;
}

void wait_end(const struct wait *wait, enum blocking_call call)
{
	uint64_t now_ns = wait->begin_ns ? quick_now_ns() : 0;
	if (now_ns < wait->begin_ns + SHORTEST_SLEEP_NS)
		return;
	reading = read_thread(now_ns);
	int64_t off_cpu_ns = (int64_t)(reading.off_cpu_ns - wait->off_cpu_ns);
	if ((int64_t)(reading.sleeps - wait->sleeps) <= 0 || off_cpu_ns <= 0 || !current_sampler)
		return;
	uint64_t weight_ns = now_ns - wait->begin_ns < (uint64_t)off_cpu_ns
				     ? now_ns - wait->begin_ns
				     : (uint64_t)off_cpu_ns;
	uint64_t sleeps = reading.sleeps - wait->sleeps;
	charged.off_cpu_ns += weight_ns;
	charged.sleeps += sleeps;
	reading.off_cpu_ns -= weight_ns;
	reading.sleeps -= sleeps;

	uint64_t share = still_share(wait, call, now_ns, weight_ns);
	if (weight_ns < WAIT_PERIOD_NS)
		weight_ns = sys_random(0, WAIT_PERIOD_NS) < weight_ns ? WAIT_PERIOD_NS : 0;
	if (!weight_ns || !process_is_ours())
		return;
	if (charged.off_cpu_ns >= NOTABLE_WAIT_NS && !process.sampled)
		process.sampled = true;
	charge_wait((struct charge){
		.call = call, .weight_ns = weight_ns, .still_ns = weight_ns * share / WHOLE});
}
