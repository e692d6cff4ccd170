// The time of sys_now_ns(), from the vDSO and without a system call. This is not for handlers.
#pragma once

#include "sigsafe/sys.h"

static inline uint64_t quick_monotonic_ns(void)
{
	struct timespec now = {0};
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

static inline uint64_t quick_now_ns(void)
{
	return turn_clock_ns(sys_turn_clock, quick_monotonic_ns);
}
