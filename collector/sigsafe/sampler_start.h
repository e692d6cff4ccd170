#pragma once

#include "sigsafe/sampler.h"

/** Begin to sample the calling thread, whose stack bounds are set. Signals are blocked. */
void sampler_start(struct sampler *sampler, bool main_thread);
