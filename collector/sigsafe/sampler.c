#include "sigsafe/sampler.h"

#include "blocking_calls.h"
#include "sigsafe/engine.h"
#include "sigsafe/foreign_threads.h"
#include "sigsafe/output.h"
#include "sigsafe/process.h"
#include "sigsafe/steal.h"
#include "sigsafe/window.h"

// The handler may take a fifth of the thread's time, judged over a window.
#define BUDGET_DIVISOR 5
#define BUDGET_WINDOW_NS (200 * NS_PER_MS)

// User time this long without a tick means that the signal was held up.
#define LONGEST_GAP_NS (100 * NS_PER_MS)

// A flush that is this late waits for the I/O lock, instead of trying again at the next tick.
#define OVERDUE_NS (2 * NS_PER_S)

THREAD_LOCAL struct sampler *current_sampler;

static uint64_t difference(uint64_t later, uint64_t earlier)
{
	return later > earlier ? later - earlier : 0;
}

/** Begin the account of @tid. Its engine is started next. */
static void open_account(struct sampler *sampler, pid_t tid, bool main_thread)
{
	static atomic_uint started;
	sampler->state = (struct thread_state){
		.number = started++,
		.tid = (uint32_t)tid,
		.flags = main_thread ? RAW_THREAD_MAIN : 0,
		.start_ns = main_thread ? process.start_ns : sys_now_ns(),
	};
	sampler->ring.page = NULL;
	sampler->ticker.kind = TICKER_OFF;
	sampler->young = false;
	sampler->ticked = main_thread;
	sampler->waited_before_ns = 0;
	flat_clear(&sampler->flat);
	calltree_clear(&sampler->tree);
	if (sampler->waits.count)
		calltree_clear(&sampler->waits);
}

static void start_clocks(struct sampler *sampler, uint64_t inherited_cpu_ns)
{
	pid_t tid = (pid_t)sampler->state.tid;
	uint64_t cpu_ns = sys_thread_cpu_ns(tid);
	sampler->paused = !window_is_open();
	sampler->skipped_cpu_ns = sampler->paused ? cpu_ns : inherited_cpu_ns;
	sampler->state.early_ns = difference(cpu_ns, sampler->skipped_cpu_ns);
	sampler->system_start_ns = sampler->last_gap_system_ns = sys_thread_system_ns(tid);
	sampler->pause_system_ns = sampler->system_start_ns;
	sampler->last_tick_cpu_ns = sampler->last_path_cpu_ns = sampler->pause_cpu_ns = cpu_ns;
	sampler->budget_start_cpu_ns = cpu_ns;
	sampler->budget_spent_ns = 0;
	sampler->flushed_ns = sys_now_ns();
	uint64_t begin_ns = difference(sampler->flushed_ns, sampler->state.early_ns);
	slices_start(&sampler->slices, begin_ns > process.start_ns ? begin_ns : process.start_ns,
		     sampler->flushed_ns, sampler->state.early_ns);
	atomic_thread_fence(memory_order_release);
	sampler->running = true;
}

void sampler_start(struct sampler *sampler, bool main_thread)
{
	pid_t tid = (pid_t)SYS(gettid);
	open_account(sampler, tid, main_thread);
	uint64_t counted_ns =
		main_thread ? process.inherited_main_cpu_ns : foreign_threads_hand_over(tid);
	if (!main_thread) {
		uintptr_t routine = (uintptr_t)sampler->start_routine;
		struct module *module;
		modules_resolve(&sampler->modules, routine, PATIENT, &module);
		sampler->state.start_routine = module_locate(module, routine);
	} else if (io_lock_acquire(PATIENT)) {
		sys_thread_waited_ns(tid, &sampler->waited_before_ns);
		steal_start();
		io_lock_release();
	}
	engine_start(sampler, !main_thread);
	counters_start(&sampler->counters, sampler->state.source != RAW_SOURCE_NONE);
	current_sampler = sampler;
	start_clocks(sampler, counted_ns);
}

bool sampler_start_foreign_thread(struct sampler *sampler, pid_t tid)
{
	open_account(sampler, tid, false);
	if (!engine_start_foreign_thread(sampler))
		return false;
	counters_start(&sampler->counters, false);
	start_clocks(sampler, 0);
	return true;
}

void sampler_stop(struct sampler *sampler)
{
	if (sampler == current_sampler)
		current_sampler = NULL;
	while (!sys_lock(&sampler->lock, NS_PER_S))
		;
	ticker_stop(&sampler->ticker);
	sampler_drain(sampler, PATIENT);
	ring_close(&sampler->ring);
	counters_stop(&sampler->counters);
	if (!process.stopped && io_lock_acquire(PATIENT)) {
		uint64_t now_ns = sys_now_ns();
		sampler->state.flags |= RAW_THREAD_ENDED;
		sampler_emit(sampler, now_ns);
		output_commit_if_stale(now_ns);
		io_lock_release();
	}
	sampler->running = false;
	sys_unlock(&sampler->lock);
}

void sampler_emit(struct sampler *sampler, uint64_t now_ns)
{
	struct thread_state *state = &sampler->state;
	pid_t tid = (pid_t)state->tid;
	uint64_t cpu_ns =
		difference(sampler->paused ? sampler->pause_cpu_ns : sys_thread_cpu_ns(tid),
			   sampler->skipped_cpu_ns);
	// A foreign thread that has ended has no clock any more, so its samples must tell.
	if (!cpu_ns && !sampler->paused)
		cpu_ns = state->early_ns + state->lost_ns + state->samples * sampler->ring.period;
	if (cpu_ns > state->cpu_ns)
		state->cpu_ns = cpu_ns;
	state->paused_ns = window_paused_ns(now_ns);
	sampler->last_gap_system_ns =
		sampler->paused ? sampler->pause_system_ns : sys_thread_system_ns(tid);
	if (sampler->last_gap_system_ns > sampler->system_start_ns + state->system_ns)
		state->system_ns = sampler->last_gap_system_ns - sampler->system_start_ns;
	long size = SYS(sched_getaffinity, tid, sizeof state->affinity, state->affinity);
	while (size > 0 && !state->affinity[size - 1])
		size--;
	state->affinity_size = size > 0 ? (uint32_t)size : 0;

	slices_settle(&sampler->slices, now_ns, state->cpu_ns);
	output_declare(now_ns, &sampler->flat, &sampler->tree);
	state->flags |= RAW_THREAD_DECLARED;
	output_advance(chunk_thread(output_reserve(now_ns), now_ns, state, &sampler->flat,
				    &sampler->tree, &sampler->slices));
	counters_emit(&sampler->counters, state->number, now_ns);
	if (sampler->waits.count) {
		output_advance(chunk_blocked(output_reserve(now_ns), now_ns, state->number,
					     &sampler->waits));
		calltree_clear(&sampler->waits);
	}
	uint64_t run_queue_ns;
	if (sys_thread_waited_ns(tid, &run_queue_ns))
		output_advance(
			chunk_run_queue(output_reserve(now_ns), now_ns, state->number,
					difference(run_queue_ns, sampler->waited_before_ns) +
						steal_estimate_ns(tid, state->cpu_ns, now_ns)));
	flat_clear(&sampler->flat);
	calltree_clear(&sampler->tree);
	slices_clear(&sampler->slices);
	sampler->flushed_ns = now_ns;
}

static bool flush(struct sampler *sampler, enum patience patience)
{
	if (!io_lock_acquire(patience))
		return false;
	uint64_t now_ns = sys_now_ns();
	sampler_emit(sampler, now_ns);
	output_commit(now_ns);
	io_lock_release();
	return true;
}

static void add_sample(struct sampler *sampler, uint64_t location, uint64_t weight_ns)
{
	if (slices_are_full(&sampler->slices))
		flush(sampler, PATIENT);
	uint32_t entry = flat_add(&sampler->flat, location, weight_ns);
	if (!entry && flush(sampler, PATIENT))
		entry = flat_add(&sampler->flat, location, weight_ns);
	if (!entry) {
		sampler->state.lost_ns += weight_ns;
		return;
	}
	slices_add(&sampler->slices, entry - 1, weight_ns);
	if (sampler->state.samples++ == 0)
		process.sampled = true;
}

void sampler_advance(struct sampler *sampler, uint64_t now_ns, uint64_t cpu_ns)
{
	if (sampler->paused)
		return;
	if (slices_are_full(&sampler->slices))
		flush(sampler, IMPATIENT);
	slices_advance(&sampler->slices, now_ns, difference(cpu_ns, sampler->skipped_cpu_ns),
		       difference(now_ns, process.start_ns));
}

void sampler_drain(struct sampler *sampler, enum patience patience)
{
	if (sampler->paused) {
		ring_discard(&sampler->ring);
		counters_drain(&sampler->counters, NULL, patience);
		return;
	}
	while (!counters_drain(&sampler->counters, &sampler->modules, patience) &&
	       flush(sampler, PATIENT))
		;
	struct ring_entry entry;
	if (ring_is_full(&sampler->ring)) {
		sampler->state.flags |= RAW_THREAD_OVERFLOWED;
		patience = PATIENT;
	}
	while (ring_peek(&sampler->ring, &entry)) {
		struct module *module;
		if (entry.kind == RING_USER) {
			if (!modules_resolve(&sampler->modules, entry.value, patience, &module))
				return;
			add_sample(sampler, module_locate(module, entry.value),
				   sampler->ring.period);
		} else if (entry.kind == RING_KERNEL) {
			if (!process.in_kernel)
				process.in_kernel = true;
			add_sample(sampler, raw_location(RAW_MODULE_KERNEL, entry.value),
				   sampler->ring.period);
		} else if (entry.kind == RING_LOST) {
			sampler->state.lost_ns += entry.value * sampler->ring.period;
		}
		ring_consume(&sampler->ring, &entry);
	}
}

void sampler_follow_window(struct sampler *sampler)
{
	bool paused = !window_is_open();
	if (paused == sampler->paused)
		return;
	sampler_drain(sampler, PATIENT);
	uint64_t cpu_ns = sys_thread_cpu_ns((pid_t)sampler->state.tid);
	uint64_t system_ns = cpu_ns == sampler->pause_cpu_ns
				     ? sampler->pause_system_ns
				     : sys_thread_system_ns((pid_t)sampler->state.tid);
	if (paused) {
		slices_settle(&sampler->slices, sys_now_ns(),
			      difference(cpu_ns, sampler->skipped_cpu_ns));
	} else {
		uint64_t skipped_ns = difference(cpu_ns, sampler->pause_cpu_ns);
		sampler->skipped_cpu_ns += skipped_ns;
		sampler->last_tick_cpu_ns += skipped_ns;
		sampler->last_path_cpu_ns += skipped_ns;
		sampler->system_start_ns += difference(system_ns, sampler->pause_system_ns);
		sampler->last_gap_system_ns = system_ns;
	}
	sampler->pause_cpu_ns = cpu_ns;
	sampler->pause_system_ns = system_ns;
	sampler->paused = paused;
}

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
	uint64_t explained_ns = difference(system_ns, sampler->last_gap_system_ns);
	sampler->last_gap_system_ns = system_ns;
	return explained_ns >= gap_ns / 2 ? gap_ns : period_ns;
}

static bool sample_flat(struct sampler *sampler, const ucontext_t *context, uint64_t weight_ns)
{
	uintptr_t registers[ARCH_MAX_REGISTERS];
	arch_read_registers(context, registers);
	struct module *module;
	if (!modules_resolve(&sampler->modules, registers[arch.pc], IMPATIENT, &module))
		return false;
	add_sample(sampler, module_locate(module, registers[arch.pc]), weight_ns);
	return true;
}

static void sample_path(struct sampler *sampler, const ucontext_t *context, uint64_t weight_ns,
			uint64_t now_ns)
{
	uint64_t path[CALLTREE_MAX_DEPTH];
	size_t depth = unwind(context, &sampler->stack, &sampler->modules, path);
	uint32_t time_ms = (uint32_t)((now_ns - process.start_ns) / NS_PER_MS);
	if (!calltree_add(&sampler->tree, path, depth, weight_ns, time_ms) &&
	    flush(sampler, PATIENT))
		calltree_add(&sampler->tree, path, depth, weight_ns, time_ms);
}

static void add_wait_path(struct sampler *sampler, const uint64_t *path, size_t depth,
			  uint64_t weight_ns)
{
	if (weight_ns && !calltree_add(&sampler->waits, path, depth, weight_ns, 0) &&
	    flush(sampler, PATIENT))
		calltree_add(&sampler->waits, path, depth, weight_ns, 0);
}

void sampler_add_wait(struct sampler *sampler, unsigned call, uint64_t weight_ns, uint64_t still_ns)
{
	if (sampler->paused || process.stopped)
		return;
	uint64_t path[CALLTREE_MAX_DEPTH];
	size_t depth = unwind(&sampler->wait_context, &sampler->stack, &sampler->modules, path);
	// The call takes the place of the collector's own frames.
	size_t first = 0;
	while (first + 1 < depth &&
	       raw_location_module(path[first + 1]) == raw_location_module(path[0]))
		first++;
	path[first] = raw_location(RAW_MODULE_MARK, RAW_MARK_FIRST_CALL + call);
	add_wait_path(sampler, path + first, depth - first, weight_ns - still_ns);
	depth -= depth == CALLTREE_MAX_DEPTH;
	path[depth++] = raw_location(RAW_MODULE_MARK, RAW_MARK_FIRST_CALL + CALL_standstill);
	add_wait_path(sampler, path + first, depth - first, still_ns);
	sampler_flush_if_due(sampler, sys_now_ns());
}

/** At a low path rate, some ticks only empty the ring. */
static bool path_is_due(const struct sampler *sampler, uint64_t cpu_ns)
{
	uint32_t rate_hz = process.settings.path_rate_hz;
	if (!rate_hz || sampler->state.source == RAW_SOURCE_TIMER)
		return rate_hz;
	return NS_PER_S / rate_hz <= sampler->ticker.period_ns ||
	       cpu_ns - sampler->last_path_cpu_ns + sampler->ticker.period_ns / 2 >=
		       NS_PER_S / rate_hz;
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
		    ticker_change(ticker, ticker->signal, 2 * ticker->period_ns))
			sampler->state.flags |= RAW_THREAD_SLOWED;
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
	uint64_t extra_ns = sampler->ticked ? 0 : difference(engine_tick_ns(sampler), weight_ns);
	sampler->ticked = true;
	counters_tick(&sampler->counters, &sampler->modules, gap_ns);
	if (sampler->state.source == RAW_SOURCE_TIMER) {
		if (!sample_flat(sampler, context, weight_ns + extra_ns))
			weight_ns = 0;
		sampler->state.lost_ns += gap_ns - weight_ns;
	}
	sampler->last_path_cpu_ns += gap_ns - weight_ns;
	sampler->last_tick_cpu_ns = cpu_ns;

	if (weight_ns && path_is_due(sampler, cpu_ns)) {
		sample_path(sampler, context, cpu_ns - sampler->last_path_cpu_ns + extra_ns,
			    now_ns);
		sampler->last_path_cpu_ns = cpu_ns;
	}
}

void sampler_flush_if_due(struct sampler *sampler, uint64_t now_ns)
{
	uint64_t due_ns = sampler->flushed_ns + output_interval_ns(now_ns);
	if (now_ns >= due_ns)
		flush(sampler, now_ns > due_ns + OVERDUE_NS ? PATIENT : IMPATIENT);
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
	sampler_flush_if_due(sampler, now_ns);
	if (!sampler->paused &&
	    sys_now_ns() - now_ns > sampler->ticker.period_ns / (2 * BUDGET_DIVISOR))
		keep_to_budget(sampler, cpu_ns);
	engine_advance(sampler, cpu_ns);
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

bool sampler_change_signal(struct sampler *sampler, int signal)
{
	if (!sys_lock(&sampler->lock, NS_PER_S))
		return false;
	bool changed = ticker_change(&sampler->ticker, signal, sampler->ticker.period_ns);
	sys_unlock(&sampler->lock);
	return changed;
}
