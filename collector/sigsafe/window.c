#include "sigsafe/window.h"

#include "sigsafe/process.h"
#include "sigsafe/usage.h"

#define LOCK_PATIENCE_NS (10 * NS_PER_S)

static atomic_bool lock;
static atomic_bool is_open;
static atomic_bool closed_for_good;
static uint64_t opens_ns;
static uint64_t closes_ns;

// The variables below are written under the lock, though flushes read them at any moment.
static atomic_bool wanted;              // MPI_Pcontrol has measuring on
static _Atomic uint64_t since_ns;       // when `wanted` last changed
static _Atomic uint64_t measured_ns;    // the elapsed time measured before since_ns
static _Atomic uint64_t skipped_cpu_ns; // the CPU time of pauses that are over
static _Atomic uint64_t pause_cpu_ns;   // the CPU clock when the present pause began

static char *settings_text; // in the environment

static bool should_be_open(uint64_t now_ns)
{
	return wanted && now_ns >= opens_ns && now_ns < closes_ns;
}

void window_start(char *text, uint64_t owner)
{
	struct settings *settings = &process.settings;
	if (settings->inherited.owner != owner)
		settings->inherited =
			(struct inherited_window){owner, process.start_ns, settings->paused};
	settings_write_inherited(settings_text = text, &settings->inherited);
	opens_ns = settings->inherited.start_ns + settings->delay_ms * NS_PER_MS;
	closes_ns =
		settings->duration_ms ? opens_ns + settings->duration_ms * NS_PER_MS : UINT64_MAX;
	wanted = !settings->inherited.paused;
	is_open = should_be_open(process.start_ns > settings->inherited.start_ns
					 ? process.start_ns
					 : settings->inherited.start_ns);
	since_ns = process.start_ns;
	pause_cpu_ns = process.inherited_cpu_ns;
	usage_start(is_open);
}

void window_reset_after_fork(void)
{
	lock = false;
	since_ns = process.start_ns;
	measured_ns = skipped_cpu_ns = pause_cpu_ns = 0;
	usage_start(is_open);
}

bool window_is_open(void)
{
	return is_open;
}

bool window_includes(uint64_t time_ns)
{
	return should_be_open(time_ns);
}

bool window_ends_by(uint64_t time_ns)
{
	return time_ns >= closes_ns;
}

static uint64_t measured_by(uint64_t now_ns)
{
	uint64_t from_ns = since_ns > opens_ns ? since_ns : opens_ns;
	uint64_t to_ns = now_ns < closes_ns ? now_ns : closes_ns;
	return measured_ns + (wanted && to_ns > from_ns ? to_ns - from_ns : 0);
}

uint64_t window_paused_ns(uint64_t now_ns)
{
	uint64_t elapsed_ns = now_ns - process.start_ns;
	uint64_t counted_ns = measured_by(now_ns);
	return elapsed_ns > counted_ns ? elapsed_ns - counted_ns : 0;
}

uint64_t window_measured_cpu_ns(void)
{
	uint64_t cpu_ns =
		(is_open ? sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID) : pause_cpu_ns) - skipped_cpu_ns;
	return cpu_ns > process.inherited_cpu_ns ? cpu_ns - process.inherited_cpu_ns : 0;
}

/**
 * Open or close the window as @now_ns requires. The process's clock stops before its threads' and
 * starts after them, or the difference would be reported as threads that were not sampled.
 */
static void follow(uint64_t now_ns, window_follower *switch_threads)
{
	bool open = should_be_open(now_ns);
	if (open == is_open)
		return;
	if (open) {
		usage_resume();
	} else {
		usage_pause();
		pause_cpu_ns = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	}
	is_open = open;
	switch_threads();
	if (open)
		skipped_cpu_ns += sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - pause_cpu_ns;
}

bool window_update(window_follower *switch_threads)
{
	if (!process.settings.delay_ms && !process.settings.duration_ms)
		return false;
	uint64_t now_ns = sys_now_ns();
	if (should_be_open(now_ns) != is_open && sys_lock(&lock, 0)) {
		follow(sys_now_ns(), switch_threads);
		sys_unlock(&lock);
	}
	return now_ns >= closes_ns && !is_open && !atomic_exchange(&closed_for_good, true);
}

void window_control(bool on, window_follower *switch_threads)
{
	if (on == wanted || !process_is_ours() || process.stopped)
		return;
	sys_sigset mask = sys_block_signals();
	if (sys_lock(&lock, LOCK_PATIENCE_NS)) {
		uint64_t now_ns = sys_now_ns();
		uint64_t so_far_ns = measured_by(now_ns);
		since_ns = now_ns;
		measured_ns = so_far_ns;
		wanted = on;
		if (!on && !process.first_pause_ns)
			process.first_pause_ns = now_ns;
		process.settings.inherited.paused = !on;
		settings_write_inherited(settings_text, &process.settings.inherited);
		follow(now_ns, switch_threads);
		sys_unlock(&lock);
	}
	sys_restore_signals(mask);
}
