// Choosing and starting what samples a thread: a ring and a ticker, or a ticker alone.
//
// A ring takes its first sample one whole period after it is opened, so threads that live about
// that long would all be sampled at the same point of their work. A new thread therefore begins
// with a short period, and gets the usual one once it has lived for several of those.
#pragma once

#include "sigsafe/sampler.h"

/** Start the calling thread's engine, and note in its state which it is, or the obstacle. */
void engine_start(struct sampler *sampler, bool is_new_thread);

/** Open a ring for the other thread that the sampler's state names. */
bool engine_start_foreign_thread(struct sampler *sampler);

/** Prepare for the next tick, after one at @cpu_ns. Call this with the sampler's lock held. */
void engine_advance(struct sampler *sampler, uint64_t cpu_ns);

/** The mean CPU time from one tick to the next. */
uint64_t engine_tick_ns(const struct sampler *sampler);
