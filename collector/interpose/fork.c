// Our fork handlers block the I/O lock, and are registered first so that they run closest to the
// fork. Other libraries' handlers join threads and close descriptors, which that would hold up.

#include "interpose/fork.h"

#include "interpose/real.h"
#include "sigsafe/foreign_threads.h"
#include "sigsafe/output.h"
#include "sigsafe/process.h"
#include "sigsafe/sampler_start.h"
#include "sigsafe/samplers.h"
#include "sigsafe/unwind_rules.h"
#include "sigsafe/window.h"

static void after_fork_in_child(void)
{
	io_lock_reset_after_fork();
	io_lock_unblock();
	if (!process.pid)
		return;
	sys_sigset mask = sys_block_signals();
	unwind_rules_reset_after_fork();
	foreign_threads_reset_after_fork();
	struct sampler *sampler = current_sampler;
	current_sampler = NULL;
	samplers_reset_after_fork(sampler);

	process.pid = (pid_t)SYS(getpid);
	process.sampled = false;
	process.forked = true;
	process.dying = false;
	process.inherited_cpu_ns = process.inherited_main_cpu_ns = 0;
	process.start_ns = sys_now_ns();
	window_reset_after_fork();
	output_reset();
	if (sampler && !process.stopped)
		sampler_start(sampler, true);
	sys_restore_signals(mask);
}

void fork_handlers_register(void)
{
	static atomic_bool registered;
	if (!atomic_exchange(&registered, true))
		REAL(__register_atfork)(io_lock_block, io_lock_unblock, after_fork_in_child, NULL);
}

EXPORT int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void),
			     void *library)
{
	fork_handlers_register();
	return REAL(__register_atfork)(prepare, parent, child, library);
}
