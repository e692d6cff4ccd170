#include "sigsafe/ticker.h"

#include "kernel_support.h"
#include "sigsafe/io_lock.h"
#include "sigsafe/process.h"

#define TIMER_COOKIE ((void *)0x63726f737370726full)

// A deadline that has passed by the time it is set fires at once, inside the collector.
#define LEAST_WAIT_NS 50000

static struct timespec timespec_of(uint64_t time_ns)
{
	return (struct timespec){(time_t)(time_ns / NS_PER_S), (long)(time_ns % NS_PER_S)};
}

/** The interval keeps the timer going if a tick is skipped. */
static int arm(struct ticker *ticker, uint64_t due_ns)
{
	ticker->due_ns = due_ns;
	struct itimerspec times = {timespec_of(ticker->period_ns), timespec_of(due_ns)};
	return (int)SYS(timer_settime, ticker->timer, TIMER_ABSTIME, &times, NULL);
}

static int start_timer(struct ticker *ticker)
{
	struct sigevent event = {
		.sigev_notify = SIGEV_THREAD_ID,
		.sigev_signo = ticker->signal,
		.sigev_value.sival_ptr = TIMER_COOKIE,
	};
	event._sigev_un._tid = (pid_t)SYS(gettid);
	long created = SYS(timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &ticker->timer);
	if (created < 0)
		return (int)created;
	ticker->kind = TICKER_TIMER;
	// The kernel looks at the timer only on its own tick, which adds to the wait.
	uint64_t latest_ns = ticker->period_ns > process.kernel_tick_ns
				     ? ticker->period_ns - process.kernel_tick_ns
				     : 0;
	return arm(ticker, sys_clock_ns(CLOCK_THREAD_CPUTIME_ID) + LEAST_WAIT_NS +
				   sys_random(0, latest_ns));
}

static int start_event(struct ticker *ticker)
{
	struct perf_event_attr event = task_clock_event(ring_vary_period(ticker->period_ns), false);
	long fd = SYS(perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	if (fd < 0)
		return (int)fd;
	struct f_owner_ex owner = {F_OWNER_TID, (pid_t)SYS(gettid)};
	long result = SYS(fcntl, fd, F_SETOWN_EX, &owner);
	if (result >= 0)
		result = SYS(fcntl, fd, F_SETSIG, ticker->signal);
	if (result >= 0)
		result = SYS(fcntl, fd, F_SETFL, O_ASYNC);
	if (result >= 0)
		result = ring_init(&ticker->event, fd, 0);
	SYS(close, fd);
	if (result < 0)
		return (int)result;
	ticker->kind = TICKER_EVENT;
	return 0;
}

int ticker_start(struct ticker *ticker, enum ticker_kind kind, int signal, uint64_t period_ns)
{
	*ticker = (struct ticker){.kind = TICKER_OFF, .signal = signal, .period_ns = period_ns};
	return kind == TICKER_TIMER ? start_timer(ticker) : start_event(ticker);
}

void ticker_stop(struct ticker *ticker)
{
	if (ticker->kind == TICKER_TIMER)
		SYS(timer_delete, ticker->timer);
	if (ticker->kind == TICKER_EVENT)
		ring_close(&ticker->event);
	ticker->kind = TICKER_OFF;
}

void ticker_advance(struct ticker *ticker, uint64_t cpu_ns)
{
	// A timer that is well within the kernel's tick fires on each of those anyway.
	if (ticker->kind != TICKER_TIMER || 3 * ticker->period_ns <= 2 * process.kernel_tick_ns)
		return;
	uint64_t period_ns = ticker->period_ns;
	// Counting from the last deadline keeps the mean rate, though each tick comes late.
	uint64_t due_ns = ticker->due_ns + sys_random(period_ns / 2, period_ns + period_ns / 2);
	uint64_t soonest_ns = cpu_ns + period_ns / 4;
	arm(ticker, due_ns > soonest_ns ? due_ns : soonest_ns);
}

void ticker_hasten(struct ticker *ticker, uint64_t cpu_ns)
{
	if (ticker->kind == TICKER_TIMER)
		arm(ticker, cpu_ns + LEAST_WAIT_NS);
}

static int change_timer(struct ticker *ticker, int signal, uint64_t period_ns)
{
	struct ticker changed;
	int error = ticker_start(&changed, TICKER_TIMER, signal, period_ns);
	ticker_stop(error ? &changed : ticker);
	if (!error)
		*ticker = changed;
	return error;
}

static int change_event(struct ticker *ticker, int signal, uint64_t period_ns)
{
	if (!io_lock_acquire(signal == ticker->signal ? IMPATIENT : PATIENT))
		return -EBUSY;
	struct ticker changed;
	int error = ring_may_be_reopened(&ticker->event)
			    ? ticker_start(&changed, TICKER_EVENT, signal, period_ns)
			    : -EPERM;
	io_lock_release();
	if (error)
		return error;
	ring_replace(&ticker->event, changed.event);
	ticker->signal = signal;
	ticker->period_ns = period_ns;
	return 0;
}

int ticker_change(struct ticker *ticker, int signal, uint64_t period_ns)
{
	if (ticker->kind == TICKER_OFF)
		return 0;
	return (ticker->kind == TICKER_TIMER ? change_timer : change_event)(ticker, signal,
									    period_ns);
}

bool ticker_sent(const siginfo_t *info)
{
	if (info->si_code == SI_TIMER)
		return info->si_value.sival_ptr == TIMER_COOKIE;
	return !process.timers_harmless && info->si_code == POLL_IN;
}
