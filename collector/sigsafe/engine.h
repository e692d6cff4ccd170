// Choosing and starting what samples a thread: a ring and a ticker, or a ticker alone.
//
// A ring takes its first sample one whole period after it is opened, so threads that live about
// that long would all be sampled at the same point of their work. A new thread therefore begins
// with a short period, and gets the usual one once it has lived for several of those. Later the
// periods follow rates.h.
#pragma once

#include "sigsafe/sampler.h"

/** Start the calling thread's engine, and note in its state which it is, or the obstacle. */
void engine_start(struct sampler *sampler, bool is_new_thread);

/** Open a ring for the other thread that the sampler's state names. */
bool engine_start_foreign_thread(struct sampler *sampler);

// Call the following with the sampler's lock held, in a tick at which its clock read @cpu_ns.

/** Whether this tick takes a path. At a low path rate, some ticks only empty the ring. */
bool engine_path_is_due(const struct sampler *sampler, uint64_t cpu_ns);

/** Note the periods at which the @gap_ns before this tick were sampled. */
void engine_account(struct sampler *sampler, uint64_t gap_ns, uint64_t cpu_ns);

/** Prepare for the next tick, and change to the periods that are due. */
void engine_advance(struct sampler *sampler, uint64_t now_ns, uint64_t cpu_ns);

/** The mean CPU time from one tick to the next. */
uint64_t engine_tick_ns(const struct sampler *sampler);
