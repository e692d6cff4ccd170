#include "sigsafe/sampler_tick.h"

#include "sigsafe/engine.h"
#include "sigsafe/subnormal.h"

// The handler may take a fifth of the thread's time, judged over a window.
#define BUDGET_DIVISOR 5
#define BUDGET_WINDOW_NS (200 * NS_PER_MS)

// User time this long without a tick means that the signal was held up.
#define LONGEST_GAP_NS (100 * NS_PER_MS)

// A TICKER_EVENT skips the ticks that fall in the kernel. At the full rate, this many fit into the
// longest gap. A thread that spends less than one part in eight there seldom skips two in a row.
#define MOST_SKIPPED_TICKS 10
#define SKIPPING_DIVISOR 8

/**
 * How much of the @gap_ns since the last tick the interrupted code stands for. After a long system
 * call that is all of it. After the signal was held up, what ran meanwhile is unknown.
 */
static uint64_t credible_ns(struct sampler *sampler, uint64_t gap_ns)
{
	uint64_t period_ns = sampler->ticker.period_ns;
	if (gap_ns < LONGEST_GAP_NS + period_ns)
		return gap_ns;
	uint64_t system_ns = sys_thread_system_ns((pid_t)sampler->state.tid);
	uint64_t explained_ns = difference_ns(system_ns, sampler->last_gap_system_ns);
	sampler->last_gap_system_ns = system_ns;
	bool may_have_skipped = sampler->ticker.kind == TICKER_EVENT &&
				gap_ns < (MOST_SKIPPED_TICKS + 1) * period_ns;
	return explained_ns >= gap_ns / (may_have_skipped ? SKIPPING_DIVISOR : 2) ? gap_ns
										  : period_ns;
}

static bool locate(struct sampler *sampler, const ucontext_t *context, uint64_t *location)
{
	uintptr_t registers[ARCH_MAX_REGISTERS];
	arch_read_registers(context, registers);
	struct module *module;
	if (!modules_resolve(&sampler->modules, registers[arch.pc], IMPATIENT, &module))
		return false;
	*location = module_locate(module, registers[arch.pc]);
	return true;
}

static bool sample_flat(struct sampler *sampler, const ucontext_t *context, uint64_t weight_ns)
{
	uint64_t location;
	if (!locate(sampler, context, &location))
		return false;
	sampler_add_sample(sampler, location, weight_ns);
	return true;
}

static void sample_subnormals(struct sampler *sampler, const ucontext_t *context,
			      uint64_t weight_ns)
{
	uint64_t location;
	if (weight_ns && subnormal_is_in_use(context) && locate(sampler, context, &location) &&
	    !flat_add(&sampler->subnormals, location, weight_ns) && sampler_flush(sampler, PATIENT))
		flat_add(&sampler->subnormals, location, weight_ns);
}

static void sample_path(struct sampler *sampler, const ucontext_t *context, uint64_t weight_ns,
			uint64_t now_ns)
{
	uint64_t path[CALLTREE_MAX_DEPTH];
	size_t depth = unwind(context, &sampler->stack, &sampler->modules, path);
	uint32_t time_ms = (uint32_t)((now_ns - process.start_ns) / NS_PER_MS);
	if (!calltree_add(&sampler->tree, path, depth, weight_ns, time_ms) &&
	    sampler_flush(sampler, PATIENT))
		calltree_add(&sampler->tree, path, depth, weight_ns, time_ms);
}

/** Halve the rate of a handler that takes too much of the thread's time. */
static void keep_to_budget(struct sampler *sampler, uint64_t entry_cpu_ns)
{
	uint64_t cpu_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	sampler->budget_spent_ns += cpu_ns - entry_cpu_ns;
	// The timer engine would charge the handler's time to the next function it finds.
	if (sampler->state.source == RAW_SOURCE_TIMER) {
		sampler->state.lost_ns += cpu_ns - entry_cpu_ns;
		sampler->last_tick_cpu_ns = cpu_ns;
	}

	uint64_t window_ns = cpu_ns - sampler->budget_start_cpu_ns;
	if (sampler->budget_spent_ns >
	    (window_ns > BUDGET_WINDOW_NS ? window_ns : BUDGET_WINDOW_NS) / BUDGET_DIVISOR) {
		struct ticker *ticker = &sampler->ticker;
		if (ticker->period_ns < NS_PER_S &&
		    ticker_change(ticker, ticker->signal, 2 * ticker->period_ns) == 0) {
			sampler->least_tick_ns = ticker->period_ns;
			sampler->state.flags |= RAW_THREAD_SLOWED;
		}
	} else if (window_ns < BUDGET_WINDOW_NS) {
		return;
	}
	sampler->budget_start_cpu_ns = cpu_ns;
	sampler->budget_spent_ns = 0;
}

static void sample(struct sampler *sampler, const ucontext_t *context, uint64_t cpu_ns,
		   uint64_t now_ns)
{
	uint64_t gap_ns = cpu_ns - sampler->last_tick_cpu_ns;
	uint64_t weight_ns = credible_ns(sampler, gap_ns);
	// A new thread's first tick falls anywhere in a period, so it stands for a whole one.
	// Otherwise the ends of short threads would weigh more than their beginnings.
	uint64_t extra_ns = sampler->ticked ? 0 : difference_ns(engine_tick_ns(sampler), weight_ns);
	sampler->ticked = true;
	engine_account(sampler, gap_ns, cpu_ns);
	counters_tick(&sampler->counters, &sampler->modules, gap_ns);
	if (sampler->state.source == RAW_SOURCE_TIMER) {
		if (!sample_flat(sampler, context, weight_ns + extra_ns))
			weight_ns = 0;
		sampler->state.lost_ns += gap_ns - weight_ns;
	}
	sample_subnormals(sampler, context, weight_ns);
	sampler->last_path_cpu_ns += gap_ns - weight_ns;
	sampler->last_tick_cpu_ns = cpu_ns;

	if (weight_ns && engine_path_is_due(sampler, cpu_ns)) {
		sample_path(sampler, context, cpu_ns - sampler->last_path_cpu_ns + extra_ns,
			    now_ns);
		sampler->last_path_cpu_ns = cpu_ns;
	}
}

static void take_sample(struct sampler *sampler, const ucontext_t *context)
{
	sampler_follow_window(sampler); // a thread that was just starting may have missed a switch
	uint64_t cpu_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	uint64_t now_ns = sys_now_ns();
	sampler_advance(sampler, now_ns, cpu_ns);
	if (!sampler->paused)
		sample(sampler, context, cpu_ns, now_ns);
	sampler_drain(sampler, IMPATIENT);
	sampler_flush_by_steps(sampler, now_ns);
	if (!sampler->paused &&
	    sys_now_ns() - now_ns > sampler->ticker.period_ns / (2 * BUDGET_DIVISOR))
		keep_to_budget(sampler, cpu_ns);
	engine_advance(sampler, now_ns, cpu_ns);
}

void sampler_tick(struct sampler *sampler, const ucontext_t *context)
{
	if (!sys_lock(&sampler->lock, 0))
		return;
	if (process.stopped) {
		ticker_stop(&sampler->ticker);
		ring_close(&sampler->ring);
		counters_stop(&sampler->counters);
	} else {
		take_sample(sampler, context);
	}
	sys_unlock(&sampler->lock);
}
