// One thread's sampling: its ring, its ticker, and its counts since the last flush.
//
// The thread does its own work, in the handler. Another thread steps in only when the process ends
// or unloads a library. Whoever works on a sampler holds its lock and has all signals blocked; a
// handler that finds the lock taken skips its turn, and the time goes to the next.
#pragma once

#include "sigsafe/chunks.h"
#include "sigsafe/counters.h"
#include "sigsafe/masks.h"
#include "sigsafe/rates.h"
#include "sigsafe/ring.h"
#include "sigsafe/sys.h"
#include "sigsafe/ticker.h"
#include "sigsafe/unwind.h"

struct sampler {
	struct sampler *next;
	atomic_bool taken;
	atomic_bool lock;
	atomic_bool running;
	stack_t signal_stack;

	// The start_ fields describe the program's call of pthread_create().
	void *start_routine;
	void *start_argument;
	struct thread_mask start_mask; // the creating thread's
	size_t stack_size;

	struct stack_bounds stack;
	struct ring ring;
	struct ticker ticker;
	struct rates rates;
	uint64_t ring_period_ns; // as asked for, before it was varied
	uint64_t least_tick_ns;  // This is above 0 if the handler has cost too much.
	uint64_t steady_cpu_ns;  // The engine stays as it is until the thread's clock reads this.
	bool ticked;             // The thread needs no allowance for a first tick.
	bool owes_commit;        // Its last tick gathered output, which the next one writes.
	struct module_cache modules;
	bool paused;           // see window.h
	uint64_t pause_cpu_ns; // the thread's clocks at the last pause or resumption
	uint64_t pause_system_ns;
	uint64_t skipped_cpu_ns; // CPU time before exec(), or in pauses that are over
	uint64_t system_start_ns;
	uint64_t last_tick_cpu_ns;
	uint64_t last_gap_system_ns;
	uint64_t last_path_cpu_ns;
	uint64_t waited_before_ns; // for a CPU, before sampling began
	uint64_t flushed_ns;
	uint64_t budget_start_cpu_ns;
	uint64_t budget_spent_ns;
	struct thread_state state;

	struct flat flat;
	struct slices slices;
	struct calltree tree;
	struct counters counters;
	struct calltree waits;
	struct flat subnormals;  // the ticks that met such numbers
	ucontext_t wait_context; // A context is too large for a small stack of the program's.
};

extern THREAD_LOCAL struct sampler *current_sampler;

/** The time from @earlier to @later, or 0 if a clock seems to have run backwards. */
static inline uint64_t difference_ns(uint64_t later, uint64_t earlier)
{
	return later > earlier ? later - earlier : 0;
}

/** Begin the account of the thread @tid. Start its engine next, and then its clocks. */
void sampler_open_account(struct sampler *sampler, pid_t tid, bool main_thread);

/** Set the sampler running. The thread's first @inherited_cpu_ns are accounted for elsewhere. */
void sampler_start_clocks(struct sampler *sampler, uint64_t inherited_cpu_ns);

/** Write the last chunk of a thread that is ending, or has ended. Signals are blocked. */
void sampler_stop(struct sampler *sampler);

/** Have the calling thread's ticks raise @signal. False if that is not possible now. */
bool sampler_change_signal(struct sampler *sampler, int signal);

// Call the following with the sampler's lock held.

/** Move the ring's samples to the table, tying each to the module now at its address. */
void sampler_drain(struct sampler *sampler, enum patience patience);

/** Note that the thread has run until @now_ns, when its clock read @cpu_ns. Drain it next. */
void sampler_advance(struct sampler *sampler, uint64_t now_ns, uint64_t cpu_ns);

/**
 * Charge @weight_ns of blocked time to the enum blocking_call @call, and to wait_context's path.
 * The process stood still for @still_ns of that.
 */
void sampler_add_wait(struct sampler *sampler, unsigned call, uint64_t weight_ns,
		      uint64_t still_ns);

/** Charge @weight_ns to @location. */
void sampler_add_sample(struct sampler *sampler, uint64_t location, uint64_t weight_ns);

/** Write the sampler's tables and empty them. Returns false if the I/O lock could not be had. */
bool sampler_flush(struct sampler *sampler, enum patience patience);

/** Write the counts, if that was last done an interval ago. */
void sampler_flush_if_due(struct sampler *sampler, uint64_t now_ns);

/**
 * Do the same in two ticks, of which one gathers and the next writes. Among many ranks, a
 * collective waits for the longest handler of any.
 */
void sampler_flush_by_steps(struct sampler *sampler, uint64_t now_ns);

/** Pause or resume the sampler, according to window_is_open(). */
void sampler_follow_window(struct sampler *sampler);

/** Hand what may be the last counts to the output, with the I/O lock held. */
void sampler_emit(struct sampler *sampler, uint64_t now_ns);
