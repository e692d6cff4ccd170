// What a thread does at each tick, in the handler.
#pragma once

#include "sigsafe/sampler.h"

/** Take a sample of the interrupted @context, and flush if that is due. The handler calls this. */
void sampler_tick(struct sampler *sampler, const ucontext_t *context);
