#include "sigsafe/engine.h"

// Ticks empty the ring well before it is full: the smallest holds 255 samples.
#define MAX_SAMPLES_PER_TICK 32

// A new thread's period is drawn from half of this up to all of it.
#define YOUNG_PERIOD_NS 500000
#define YOUNG_TICK_NS (MAX_SAMPLES_PER_TICK * YOUNG_PERIOD_NS)
#define PERIODS_OF_YOUTH 8

static uint64_t flat_period_ns(void)
{
	return NS_PER_S / process.settings.rate_hz;
}

static void note_obstacle(struct sampler *sampler, enum raw_obstacle obstacle, int error)
{
	sampler->state.obstacle = obstacle;
	sampler->state.obstacle_errno = (uint32_t)-error;
}

/** Shorten @tick_ns if ticks must also notice the window's limits or empty the counters' rings. */
static uint64_t frequent_enough(uint64_t tick_ns)
{
	bool needed = process.settings.delay_ms || process.settings.duration_ms ||
		      counter_plan.events.count;
	return needed && tick_ns > NS_PER_S / 100 ? NS_PER_S / 100 : tick_ns;
}

static uint64_t perf_tick_ns(void)
{
	uint64_t tick_ns = MAX_SAMPLES_PER_TICK * flat_period_ns();
	if (tick_ns > NS_PER_S / 10)
		tick_ns = NS_PER_S / 10;
	tick_ns = frequent_enough(tick_ns);
	if (process.settings.path_rate_hz && NS_PER_S / process.settings.path_rate_hz < tick_ns)
		tick_ns = NS_PER_S / process.settings.path_rate_hz;
	return tick_ns;
}

static enum raw_source source_of(const struct ring *ring)
{
	return ring->with_kernel ? RAW_SOURCE_PERF_KERNEL : RAW_SOURCE_PERF_USER;
}

static bool start_perf_engine(struct sampler *sampler, bool is_new_thread)
{
	bool young = is_new_thread && flat_period_ns() > YOUNG_PERIOD_NS;
	uint64_t period_ns = young ? sys_random(YOUNG_PERIOD_NS / 2, YOUNG_PERIOD_NS)
				   : ring_vary_period(flat_period_ns());
	uint64_t tick_ns = young && perf_tick_ns() > YOUNG_TICK_NS ? YOUNG_TICK_NS : perf_tick_ns();

	enum raw_obstacle obstacle = RAW_OBSTACLE_PERF_OPEN;
	int error = -EBUSY;
	if (io_lock_acquire(PATIENT)) {
		error = ring_open(&sampler->ring, 0, period_ns, &obstacle);
		if (!error) {
			bool timer = process.timers_harmless;
			obstacle = timer ? RAW_OBSTACLE_TIMER : RAW_OBSTACLE_LOCKED_MEMORY;
			error = ticker_start(&sampler->ticker, timer ? TICKER_TIMER : TICKER_EVENT,
					     thread_mask.signal, tick_ns);
		}
		io_lock_release();
	}
	if (error) {
		ring_close(&sampler->ring);
		note_obstacle(sampler, obstacle, error);
		return false;
	}
	sampler->young = young;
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
				 frequent_enough(flat_period_ns()));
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
			      ring_vary_period(flat_period_ns()), &obstacle);
	io_lock_release();
	sampler->state.source = error ? RAW_SOURCE_NONE : source_of(&sampler->ring);
	return !error;
}

/** Give a young thread the usual periods. If no second ring can be had, it keeps the first. */
static void grow_up(struct sampler *sampler)
{
	if (!io_lock_acquire(IMPATIENT))
		return;
	struct ring usual;
	enum raw_obstacle obstacle;
	int error = ring_open(&usual, 0, ring_vary_period(flat_period_ns()), &obstacle);
	io_lock_release();
	sampler->young = false;
	if (error)
		return;
	sampler_drain(sampler, PATIENT);
	ring_close(&sampler->ring);
	sampler->ring = usual;
	if (sampler->ticker.period_ns < perf_tick_ns())
		ticker_change(&sampler->ticker, sampler->ticker.signal, perf_tick_ns());
}

void engine_advance(struct sampler *sampler, uint64_t cpu_ns)
{
	ticker_advance(&sampler->ticker, cpu_ns);
	if (sampler->young && cpu_ns >= PERIODS_OF_YOUTH * flat_period_ns())
		grow_up(sampler);
}

uint64_t engine_tick_ns(const struct sampler *sampler)
{
	const struct ticker *ticker = &sampler->ticker;
	return ticker->kind == TICKER_TIMER && ticker->period_ns < process.kernel_tick_ns
		       ? process.kernel_tick_ns
		       : ticker->period_ns;
}
