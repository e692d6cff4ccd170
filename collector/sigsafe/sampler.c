#include "sigsafe/sampler.h"

#include "blocking_calls.h"
#include "sigsafe/output.h"
#include "sigsafe/process.h"
#include "sigsafe/steal.h"
#include "sigsafe/window.h"

// A flush that is this late waits for the I/O lock, instead of trying again at the next tick.
#define OVERDUE_NS (2 * NS_PER_S)

THREAD_LOCAL struct sampler *current_sampler;

void sampler_open_account(struct sampler *sampler, pid_t tid, bool main_thread)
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
	sampler->rates = (struct rates){.slowdown = FULL_RATES};
	sampler->least_tick_ns = sampler->steady_cpu_ns = 0;
	sampler->ticked = main_thread;
	sampler->owes_commit = false;
	sampler->waited_before_ns = 0;
	flat_clear(&sampler->flat);
	calltree_clear(&sampler->tree);
	if (sampler->subnormals.count)
		flat_clear(&sampler->subnormals);
	if (sampler->waits.count)
		calltree_clear(&sampler->waits);
}

void sampler_start_clocks(struct sampler *sampler, uint64_t inherited_cpu_ns)
{
	pid_t tid = (pid_t)sampler->state.tid;
	uint64_t cpu_ns = sys_thread_cpu_ns(tid);
	sampler->paused = !window_is_open();
	sampler->skipped_cpu_ns = sampler->paused ? cpu_ns : inherited_cpu_ns;
	sampler->state.early_ns = difference_ns(cpu_ns, sampler->skipped_cpu_ns);
	sampler->system_start_ns = sampler->last_gap_system_ns = sys_thread_system_ns(tid);
	sampler->pause_system_ns = sampler->system_start_ns;
	sampler->last_tick_cpu_ns = sampler->last_path_cpu_ns = sampler->pause_cpu_ns = cpu_ns;
	sampler->budget_start_cpu_ns = sampler->rates.start_cpu_ns = cpu_ns;
	sampler->budget_spent_ns = 0;
	sampler->flushed_ns = sys_now_ns();
	uint64_t begin_ns = difference_ns(sampler->flushed_ns, sampler->state.early_ns);
	slices_start(&sampler->slices, begin_ns > process.start_ns ? begin_ns : process.start_ns,
		     sampler->flushed_ns, sampler->state.early_ns);
	atomic_thread_fence(memory_order_release);
	sampler->running = true;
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

/** Unless this @is_last, a later chunk will replace its figures, and so rougher ones will do. */
static void emit(struct sampler *sampler, uint64_t now_ns, bool is_last)
{
	struct thread_state *state = &sampler->state;
	pid_t tid = (pid_t)state->tid;
	uint64_t cpu_ns =
		difference_ns(sampler->paused ? sampler->pause_cpu_ns : sys_thread_cpu_ns(tid),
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
	output_flush(now_ns, &(struct flush){.thread = state,
					     .flat = &sampler->flat,
					     .slices = &sampler->slices,
					     .tree = &sampler->tree});
	if (sampler->rates.have_fallen) {
		struct raw_periods periods = rates_periods(&sampler->rates);
		output_advance(
			chunk_periods(output_reserve(now_ns), now_ns, state->number, &periods));
	}
	counters_emit(&sampler->counters, state->number, now_ns);
	if (sampler->waits.count) {
		output_advance(chunk_blocked(output_reserve(now_ns), now_ns, state->number,
					     &sampler->waits));
		output_note_tree(&sampler->waits);
		calltree_clear(&sampler->waits);
	}
	if (sampler->subnormals.count) {
		output_advance(chunk_subnormals(output_reserve(now_ns), now_ns, state->number,
						&sampler->subnormals));
		output_note_flat(&sampler->subnormals);
		flat_clear(&sampler->subnormals);
	}
	output_usage_if_due(now_ns);
	uint64_t run_queue_ns, stale_ns = is_last ? 0 : difference_ns(now_ns, process.start_ns) / 4;
	if (sys_thread_waited_ns(tid, &run_queue_ns))
		output_advance(chunk_run_queue(
			output_reserve(now_ns), now_ns, state->number,
			difference_ns(run_queue_ns, sampler->waited_before_ns) +
				steal_estimate_ns(tid, state->cpu_ns, now_ns, stale_ns)));
	flat_clear(&sampler->flat);
	calltree_clear(&sampler->tree);
	slices_clear(&sampler->slices);
	sampler->flushed_ns = now_ns;
}

void sampler_emit(struct sampler *sampler, uint64_t now_ns)
{
	emit(sampler, now_ns, true);
}

bool sampler_flush(struct sampler *sampler, enum patience patience)
{
	if (!io_lock_acquire(patience))
		return false;
	uint64_t now_ns = sys_now_ns();
	emit(sampler, now_ns, false);
	output_commit(now_ns);
	io_lock_release();
	return true;
}

void sampler_add_sample(struct sampler *sampler, uint64_t location, uint64_t weight_ns)
{
	if (slices_are_full(&sampler->slices))
		sampler_flush(sampler, PATIENT);
	uint32_t entry = flat_add(&sampler->flat, location, weight_ns);
	if (!entry && sampler_flush(sampler, PATIENT))
		entry = flat_add(&sampler->flat, location, weight_ns);
	if (!entry || !slices_add(&sampler->slices, entry - 1, weight_ns)) {
		sampler->state.lost_ns += weight_ns;
		return;
	}
	if (sampler->state.samples++ == 0)
		process.sampled = true;
}

void sampler_advance(struct sampler *sampler, uint64_t now_ns, uint64_t cpu_ns)
{
	if (sampler->paused)
		return;
	if (slices_are_full(&sampler->slices))
		sampler_flush(sampler, IMPATIENT);
	slices_advance(&sampler->slices, now_ns, difference_ns(cpu_ns, sampler->skipped_cpu_ns),
		       difference_ns(now_ns, process.start_ns));
}

void sampler_drain(struct sampler *sampler, enum patience patience)
{
	if (sampler->paused) {
		ring_discard(&sampler->ring);
		counters_drain(&sampler->counters, NULL, patience);
		return;
	}
	while (!counters_drain(&sampler->counters, &sampler->modules, patience) &&
	       sampler_flush(sampler, PATIENT))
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
			sampler_add_sample(sampler, module_locate(module, entry.value),
					   sampler->ring.period);
		} else if (entry.kind == RING_KERNEL) {
			if (!process.in_kernel)
				process.in_kernel = true;
			sampler_add_sample(sampler, raw_location(RAW_MODULE_KERNEL, entry.value),
					   sampler->ring.period);
		} else if (entry.kind == RING_LOST) {
			sampler->state.lost_ns += entry.value * sampler->ring.period;
		}
		ring_consume(&sampler->ring, &entry);
	}
}

/**
 * The time since the last tick is not carried over a pause if ticks are rare, since it could
 * outweigh a short stretch that is measured next.
 */
static void leave_low_rates(struct sampler *sampler, uint64_t cpu_ns)
{
	if (slowdown_equals(sampler->rates.slowdown, FULL_RATES))
		return;
	sampler->last_tick_cpu_ns = sampler->last_path_cpu_ns = cpu_ns;
	// Only the thread itself can change its engine, which it does at its next tick.
	sampler->steady_cpu_ns = 0;
	ticker_hasten(&sampler->ticker, cpu_ns);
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
			      difference_ns(cpu_ns, sampler->skipped_cpu_ns));
	} else {
		uint64_t skipped_ns = difference_ns(cpu_ns, sampler->pause_cpu_ns);
		sampler->skipped_cpu_ns += skipped_ns;
		sampler->last_tick_cpu_ns += skipped_ns;
		sampler->last_path_cpu_ns += skipped_ns;
		sampler->system_start_ns += difference_ns(system_ns, sampler->pause_system_ns);
		sampler->last_gap_system_ns = system_ns;
	}
	leave_low_rates(sampler, cpu_ns);
	sampler->rates.start_cpu_ns = cpu_ns;
	sampler->pause_cpu_ns = cpu_ns;
	sampler->pause_system_ns = system_ns;
	sampler->paused = paused;
}

static void add_wait_path(struct sampler *sampler, const uint64_t *path, size_t depth,
			  uint64_t weight_ns)
{
	if (weight_ns && !calltree_add(&sampler->waits, path, depth, weight_ns, 0) &&
	    sampler_flush(sampler, PATIENT))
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

void sampler_flush_if_due(struct sampler *sampler, uint64_t now_ns)
{
	uint64_t due_ns = sampler->flushed_ns + output_interval_ns(now_ns);
	if (now_ns >= due_ns)
		sampler_flush(sampler, now_ns > due_ns + OVERDUE_NS ? PATIENT : IMPATIENT);
}

void sampler_flush_by_steps(struct sampler *sampler, uint64_t now_ns)
{
	uint64_t due_ns = sampler->flushed_ns + output_interval_ns(now_ns);
	// A runtime that handles our signal may end the process unannounced, before the next tick.
	if (process.signal_moved || now_ns > due_ns + OVERDUE_NS) {
		sampler_flush_if_due(sampler, now_ns);
	} else if ((sampler->owes_commit || now_ns >= due_ns) && io_lock_acquire(IMPATIENT)) {
		if (sampler->owes_commit)
			output_commit(sys_now_ns());
		else
			emit(sampler, sys_now_ns(), false);
		sampler->owes_commit = !sampler->owes_commit;
		io_lock_release();
	}
}

bool sampler_change_signal(struct sampler *sampler, int signal)
{
	if (!sys_lock(&sampler->lock, NS_PER_S))
		return false;
	bool changed = ticker_change(&sampler->ticker, signal, sampler->ticker.period_ns) == 0;
	sys_unlock(&sampler->lock);
	return changed;
}
