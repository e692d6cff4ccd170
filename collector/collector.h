// Starting the collector in a process, and a sampler in each thread.
#pragma once

#include "sigsafe/sampler.h"

/** Tells the next image, across exec(), what is not its own on the CPU clocks: PID:PROCESS:THREAD.
 */
#define INHERITED_VARIABLE "CROSSPROF_INHERITED_CPU"

/**
 * Start, if that has not happened. It allocates nothing and takes no lock of libc's, since another
 * library's constructor, or an allocator holding its lock, may be what gets here first.
 */
void collector_start(void);

/** Whether this is a launcher or a shell under a recording: not sampled, but passed through. */
bool collector_is_passing_through(void);

/** Sample the calling thread until it ends. */
void collector_adopt_thread(struct sampler *sampler, bool main_thread);
