// What the collector knows of the process it is a guest in. Set up once, and again in a forked
// child; read everywhere.
#pragma once

#include "settings.h"
#include "sigsafe/chunks.h"
#include "sigsafe/sys.h"

struct process {
	struct settings settings;
	pid_t pid;                       // 0 where the collector stays out
	atomic_bool stopped;             // the last chunk is written, or writing failed
	atomic_bool sampled;             // some thread has a sample
	atomic_bool dying;               // some thread has taken a signal that ends the process
	atomic_bool has_cramped_stack;   // some alternate stack cannot hold two signal frames
	atomic_bool signal_moved;        // the program handles SIGURG itself; see masks.h
	atomic_bool has_foreign_threads; // see foreign_threads.h
	bool timers_harmless;
	uint64_t kernel_tick_ns; // CPU timers fire no more often than this
	bool system_program;
	bool away;             // the run will be finished on another host, which may lack our files
	atomic_bool in_kernel; // some sample is in the kernel

	bool forked; // The process is a forked child that has not called exec().
	uint64_t start_ns;
	_Atomic uint64_t finalize_ns;        // when it called MPI_Finalize, or 0
	_Atomic uint64_t finalize_paused_ns; // how long it had been paused by then
	_Atomic uint64_t first_pause_ns;     // when MPI_Pcontrol first paused it, or 0
	uint64_t inherited_cpu_ns;      // used before exec(), by an image that has accounted for it
	uint64_t inherited_main_cpu_ns; // `inherited_cpu_ns` on the main thread's clock
	size_t objects_at_start;        // in the loader's list
	void (*before_end)(void);       // If set, it writes another file, with the I/O lock held.
	char host[65];
	char rank[16];
	struct facts facts; // the facts that a forked child shares
};

extern struct process process;

/**
 * Whether the collector samples this process. It does not in the child of vfork() or clone(), which
 * sees this memory too.
 */
static inline bool process_is_ours(void)
{
	return process.pid && process.pid == SYS(getpid);
}

/** Remember which file is standard error. */
void process_note_stderr(void);

/** Print the process's one warning, unless standard error has become another file. */
void process_warn(const char *what, const char *subject, int error, const char *consequence);
