// Time in which a thread was on a CPU of a virtual machine, but the hypervisor ran something else.
//
// The kernel counts it neither as the thread's CPU time nor as its wait for a CPU, so it would pass
// for blocked time. It is known only for the whole machine, so each thread is taken to have lost
// the same share. Call these with the I/O lock held.
#pragma once

#include <stdint.h>
#include <sys/types.h>

/** Begin to count, as the process starts. */
void steal_start(void);

/**
 * What @tid has lost, in using @cpu_ns of CPU time since then. A reading of the machine's
 * figures that is up to @stale_ns old will do.
 */
uint64_t steal_estimate_ns(pid_t tid, uint64_t cpu_ns, uint64_t now_ns, uint64_t stale_ns);
