// The definitions of a worker thread and of a launch, which finishing and the views must share.
#pragma once

#include "profile/profile.h"

/**
 * A worker is a thread that does the program's work: a main or OpenMP thread, or another of the
 * program's own that used at least 1% of the CPU time of the busiest, @longest_ns.
 */
static inline bool thread_is_worker(enum thread_role role, uint64_t cpu_ns, uint64_t longest_ns)
{
	return role == ROLE_OTHER ? cpu_ns >= longest_ns / 100
				  : role == ROLE_MAIN || role == ROLE_OPENMP;
}

/**
 * When a worker makes way for another. A thread takes a moment to end after its work is done, in
 * which its successor may already start. They do not count as two at once for that.
 */
static inline uint64_t worker_handover_ns(enum thread_role role, uint64_t start_ns, uint64_t end_ns)
{
	const uint64_t longest_exit_ns = 20000000;
	uint64_t exit_ns = role != ROLE_MAIN && end_ns > start_ns ? (end_ns - start_ns) / 2 : 0;
	return end_ns - (exit_ns < longest_exit_ns ? exit_ns : longest_exit_ns);
}

struct lifetime {
	uint32_t process;
	uint32_t host;
	uint64_t start_ns;
	uint64_t end_ns;
};

typedef ARRAY(struct lifetime) lifetime_list;

/** A launch, on one host, is a set of processes whose lifetimes overlap. */
struct host_launch {
	const struct lifetime *first;
	const struct lifetime *end; // just after its last
	uint64_t end_ns;
};

/** Step through the launches, from a zeroed @launch. The first step sorts @lifetimes. */
bool host_launch_next(struct host_launch *launch, lifetime_list *lifetimes);
