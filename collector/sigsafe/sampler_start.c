#include "sigsafe/sampler_start.h"

#include "sigsafe/engine.h"
#include "sigsafe/foreign_threads.h"
#include "sigsafe/steal.h"

void sampler_start(struct sampler *sampler, bool main_thread)
{
	pid_t tid = (pid_t)SYS(gettid);
	sampler_open_account(sampler, tid, main_thread);
	uint64_t counted_ns =
		main_thread ? process.inherited_main_cpu_ns : foreign_threads_hand_over(tid);
	if (!main_thread) {
		uintptr_t routine = (uintptr_t)sampler->start_routine;
		struct module *module;
		modules_resolve(&sampler->modules, routine, PATIENT, &module);
		sampler->state.start_routine = module_locate(module, routine);
	} else if (io_lock_acquire(PATIENT)) {
		sys_thread_waited_ns(tid, &sampler->waited_before_ns);
		steal_start();
		io_lock_release();
	}
	engine_start(sampler, !main_thread);
	counters_start(&sampler->counters, sampler->state.source != RAW_SOURCE_NONE);
	current_sampler = sampler;
	sampler_start_clocks(sampler, counted_ns);
}
