// Starting the collector in a process, and a sampler in each thread.
//
// Flat samples go to a perf ring, since a signal from the kernel's side would cut system calls
// short, and cost more. A slower CPU timer, which fires only on return to user mode, raises the
// signal for call paths and empties the ring. The collector has no thread of its own, which would
// change how a program forks and exits, and take all its time from one pinned core.
//
// These headers give the reasons for the other choices:
//
//	sigsafe/masks.h		which signal is used
//	sigsafe/engine.h	a new thread's period, and rates.h the later ones
//	sigsafe/io_lock.h	why no descriptor is kept
//	sigsafe/modules.h	why the loader is never asked
//	sigsafe/unwind_rules.h	how libunwind is used, and libunwind_loader.h how it is loaded
//	sigsafe/output.h	how the file is written, and dictionary.h what keeps it small
//	interpose/redirect.h	why no wrapper of libc is exported
//	interpose/waits.h	--waits
//	messages/messages.h	--messages
#pragma once

#include "job.h"
#include "sigsafe/sampler.h"

/**
 * The CPU clocks run on across exec(). This variable tells the next program what they read at that
 * moment, as PID:PROCESS_NS:THREAD_NS.
 */
#define INHERITED_VARIABLE "CROSSPROF_INHERITED_CPU"

/**
 * Start the collector, if that has not happened. It allocates nothing and takes no lock of libc's,
 * since another library's constructor, or an allocator holding its lock, may be what gets here
 * first.
 */
void collector_start(void);

/** Fill in the facts of `process`, which runs @program as @rank. It allocates nothing. */
void describe_process(const char *program, struct rank rank);

/** Whether this process is a launcher or a shell under a recording, which is not sampled. */
bool collector_is_passing_through(void);

/** Write what is due as the process exits with @status. */
void collector_exit(int status);

/** Sample the calling thread until it ends. */
void collector_adopt_thread(struct sampler *sampler, bool main_thread);
