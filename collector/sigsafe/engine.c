#include "sigsafe/engine.h"

#include "sigsafe/window.h"

#include <sys/resource.h>

// Ticks empty the ring well before it is full: the smallest holds 255 samples.
#define MAX_SAMPLES_PER_TICK 32
#define RAREST_DRAIN_NS (100 * NS_PER_MS)

// Ticks come this often while they have more to do than to sample.
#define WATCHFUL_TICK_NS (10 * NS_PER_MS)

// Rare ticks become frequent again this long before --duration is over.
#define END_NOTICE_NS NS_PER_S

// A new thread's period is drawn from half of this up to all of it.
#define YOUNG_PERIOD_NS 500000
#define PERIODS_OF_YOUTH 8

// A change of the engine that failed is tried again after this much CPU time.
#define RETRY_NS NS_PER_S

#define SAMPLES_PER_BURST_CHECK 8

static uint64_t flat_period_ns(struct slowdown slowdown)
{
	return NS_PER_S / process.settings.rate_hz * slowdown.flat;
}

/** Returns 0 if no paths are taken. */
static uint64_t path_period_ns(struct slowdown slowdown)
{
	uint32_t rate_hz = process.settings.path_rate_hz;
	return rate_hz ? NS_PER_S / rate_hz * slowdown.paths : 0;
}

static uint64_t shorter_ns(uint64_t a_ns, uint64_t b_ns)
{
	return a_ns < b_ns ? a_ns : b_ns;
}

static uint64_t longer_ns(uint64_t a_ns, uint64_t b_ns)
{
	return a_ns > b_ns ? a_ns : b_ns;
}

static void note_obstacle(struct sampler *sampler, enum raw_obstacle obstacle, int error)
{
	sampler->state.obstacle = obstacle;
	sampler->state.obstacle_errno = (uint32_t)-error;
}

/** Whether ticks must also notice the window's limits, or empty rings that fill at their own pace.
 */
static bool must_watch(const struct sampler *sampler, uint64_t now_ns)
{
	if (counter_plan.events.count)
		return true;
	if (slowdown_equals(sampler->rates.slowdown, FULL_RATES))
		return process.settings.delay_ms || process.settings.duration_ms;
	return process.has_foreign_threads || window_ends_by(now_ns + END_NOTICE_NS);
}

/** The period that the ticker should have, beside the ring that is open or in the place of one. */
static uint64_t wanted_tick_ns(const struct sampler *sampler, uint64_t now_ns)
{
	uint64_t path_ns = path_period_ns(sampler->rates.slowdown), tick_ns;
	if (sampler->ring.page) {
		tick_ns =
			shorter_ns(MAX_SAMPLES_PER_TICK * sampler->ring_period_ns, RAREST_DRAIN_NS);
	} else {
		// Each tick takes a path too, so the paths' rate only limits how far the other
		// falls.
		tick_ns = flat_period_ns(sampler->rates.slowdown);
		path_ns = path_ns ? longer_ns(path_ns, flat_period_ns(FULL_RATES)) : 0;
	}
	if (path_ns)
		tick_ns = shorter_ns(tick_ns, path_ns);
	if (must_watch(sampler, now_ns))
		tick_ns = shorter_ns(tick_ns, WATCHFUL_TICK_NS);
	return longer_ns(tick_ns, sampler->least_tick_ns);
}

static enum raw_source source_of(const struct ring *ring)
{
	return ring->with_kernel ? RAW_SOURCE_PERF_KERNEL : RAW_SOURCE_PERF_USER;
}

static bool start_perf_engine(struct sampler *sampler, bool is_new_thread)
{
	uint64_t usual_ns = flat_period_ns(FULL_RATES);
	bool young = is_new_thread && usual_ns > YOUNG_PERIOD_NS;
	uint64_t period_ns = young ? sys_random(YOUNG_PERIOD_NS / 2, YOUNG_PERIOD_NS)
				   : ring_vary_period(usual_ns);
	sampler->ring_period_ns = young ? YOUNG_PERIOD_NS : usual_ns;

	enum raw_obstacle obstacle = RAW_OBSTACLE_PERF_OPEN;
	int error = -EBUSY;
	if (io_lock_acquire(PATIENT)) {
		error = ring_open(&sampler->ring, 0, period_ns, &obstacle);
		if (!error) {
			bool timer = process.timers_harmless;
			obstacle = timer ? RAW_OBSTACLE_TIMER : RAW_OBSTACLE_LOCKED_MEMORY;
			error = ticker_start(&sampler->ticker, timer ? TICKER_TIMER : TICKER_EVENT,
					     thread_mask.signal, wanted_tick_ns(sampler, 0));
		}
		io_lock_release();
	}
	if (error) {
		ring_close(&sampler->ring);
		note_obstacle(sampler, obstacle, error);
		return false;
	}
	sampler->steady_cpu_ns = young ? PERIODS_OF_YOUTH * usual_ns : 0;
	sampler->state.source = source_of(&sampler->ring);
	return true;
}

void engine_start(struct sampler *sampler, bool is_new_thread)
{
	enum engine engine = process.settings.engine;
	if (engine != ENGINE_TIMER && start_perf_engine(sampler, is_new_thread))
		return;
	if (engine == ENGINE_PERF || (engine == ENGINE_AUTO && !process.timers_harmless))
		return;
	int error = ticker_start(&sampler->ticker, TICKER_TIMER, thread_mask.signal,
				 wanted_tick_ns(sampler, 0));
	if (error)
		note_obstacle(sampler, RAW_OBSTACLE_TIMER, error);
	else
		sampler->state.source = RAW_SOURCE_TIMER;
}

bool engine_start_foreign_thread(struct sampler *sampler)
{
	if (!io_lock_acquire(IMPATIENT))
		return false;
	enum raw_obstacle obstacle;
	int error = ring_open(&sampler->ring, (pid_t)sampler->state.tid,
			      ring_vary_period(flat_period_ns(FULL_RATES)), &obstacle);
	io_lock_release();
	sampler->state.source = error ? RAW_SOURCE_NONE : source_of(&sampler->ring);
	return !error;
}

/**
 * An event's period cannot be changed without a descriptor, so a new ring replaces the old. That is
 * emptied first, and so each sample has the weight of the ring that took it. Fails as
 * ticker_change() does.
 */
static int change_ring(struct sampler *sampler, uint64_t period_ns)
{
	if (!io_lock_acquire(IMPATIENT))
		return -EBUSY;
	struct ring fresh = {0};
	enum raw_obstacle obstacle;
	if (ring_may_be_reopened(&sampler->ring))
		ring_open(&fresh, 0, ring_vary_period(period_ns), &obstacle);
	io_lock_release();
	// A program that has given up its privileges would lose sight of the kernel halfway.
	if (!fresh.page || fresh.with_kernel != sampler->ring.with_kernel) {
		ring_close(&fresh);
		return -EPERM;
	}
	sampler_drain(sampler, PATIENT);
	ring_replace(&sampler->ring, fresh);
	sampler->ring_period_ns = period_ns;
	return 0;
}

static bool is_refusal(int error)
{
	return error && error != -EBUSY;
}

void engine_advance(struct sampler *sampler, uint64_t now_ns, uint64_t cpu_ns)
{
	ticker_advance(&sampler->ticker, cpu_ns);
	if (cpu_ns < sampler->steady_cpu_ns)
		return;
	struct rates *rates = &sampler->rates;
	rates->slowdown = sampler->paused ? FULL_RATES : rates_due(rates, cpu_ns);
	uint64_t ring_ns = flat_period_ns(rates->slowdown);
	bool is_refused = false;
	if (sampler->ring.page && ring_ns != sampler->ring_period_ns)
		is_refused = is_refusal(change_ring(sampler, ring_ns));
	struct ticker *ticker = &sampler->ticker;
	uint64_t tick_ns = wanted_tick_ns(sampler, now_ns);
	if (tick_ns != ticker->period_ns)
		is_refused |= is_refusal(ticker_change(ticker, ticker->signal, tick_ns));
	if (is_refused)
		sampler->steady_cpu_ns = cpu_ns + RETRY_NS;
}

bool engine_path_is_due(const struct sampler *sampler, uint64_t cpu_ns)
{
	uint64_t path_ns = path_period_ns(sampler->rates.slowdown);
	if (!path_ns || !sampler->ring.page)
		return path_ns;
	uint64_t tick_ns = sampler->ticker.period_ns;
	return path_ns <= tick_ns || cpu_ns - sampler->last_path_cpu_ns + tick_ns / 2 >= path_ns;
}

/**
 * A thread whose bursts dodge the kernel's ticks misses the timer engine's signals at the full
 * rate, but at a low one it only gets them late.
 */
static void account_timer(struct sampler *sampler, uint64_t cpu_ns)
{
	const struct ticker *ticker = &sampler->ticker;
	uint64_t full_ns = longer_ns(flat_period_ns(FULL_RATES), process.kernel_tick_ns);
	bool is_late = ticker->period_ns > full_ns &&
		       cpu_ns > ticker->due_ns + full_ns + process.kernel_tick_ns / 8;
	rates_note_signal(&sampler->rates, cpu_ns, engine_tick_ns(sampler), is_late);
}

/** Call this on @sampler's own thread. See analyzer/finish/short_threads.h. */
static void note_bursts(struct sampler *sampler, uint64_t cpu_ns)
{
	if (sampler->state.samples % SAMPLES_PER_BURST_CHECK)
		return;
	struct rusage usage = {0};
	SYS(getrusage, RUSAGE_THREAD, &usage);
	sampler->state.flags &= ~(uint32_t)RAW_THREAD_BURSTS;
	if ((uint64_t)usage.ru_nvcsw * process.kernel_tick_ns > cpu_ns)
		sampler->state.flags |= RAW_THREAD_BURSTS;
}

void engine_account(struct sampler *sampler, uint64_t gap_ns, uint64_t cpu_ns)
{
	bool has_ring = sampler->ring.page;
	uint64_t tick_ns = engine_tick_ns(sampler);
	uint64_t path_ns = path_period_ns(sampler->rates.slowdown);
	if (path_ns)
		path_ns = has_ring ? longer_ns(path_ns, tick_ns) : tick_ns;
	rates_account(&sampler->rates, gap_ns, has_ring ? sampler->ring.period : tick_ns, path_ns);
	if (!has_ring) {
		account_timer(sampler, cpu_ns);
		note_bursts(sampler, cpu_ns);
	}
}

uint64_t engine_tick_ns(const struct sampler *sampler)
{
	const struct ticker *ticker = &sampler->ticker;
	return ticker->kind == TICKER_TIMER && ticker->period_ns < process.kernel_tick_ns
		       ? process.kernel_tick_ns
		       : ticker->period_ns;
}
