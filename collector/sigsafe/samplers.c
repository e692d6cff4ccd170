#include "sigsafe/samplers.h"

#include "sigsafe/keep.h"
#include "sigsafe/kernel.h"
#include "sigsafe/output.h"
#include "sigsafe/process.h"
#include "sigsafe/window.h"

#include <sys/mman.h>

// A program's own SA_ONSTACK handlers run here too if it set no stack. Untouched pages are free.
#define SIGNAL_STACK_SIZE ((size_t)512 * 1024)

// A thread that holds its lock for longer is stuck in the file system.
#define LOCK_PATIENCE_NS (2 * NS_PER_S)

static struct sampler *_Atomic all;

// A thread holds this lock while it writes the process's end. Another that would end the process
// waits, so as not to cut the writing short.
static atomic_bool ending;

// The samples are written, but the binaries are not yet copied. The lock above guards this.
static bool wants_files;

struct sampler *samplers_take(void)
{
	for (struct sampler *sampler = all; sampler; sampler = sampler->next)
		if (!sampler->taken && !atomic_exchange(&sampler->taken, true))
			return sampler;

	char *memory = sys_allocate(sys_page_size + SIGNAL_STACK_SIZE + sizeof(struct sampler));
	if (!memory)
		return NULL;
	SYS(mprotect, memory, sys_page_size, PROT_NONE);
	struct sampler *sampler = (struct sampler *)(memory + sys_page_size + SIGNAL_STACK_SIZE);
	sampler->signal_stack =
		(stack_t){.ss_sp = memory + sys_page_size, .ss_size = SIGNAL_STACK_SIZE};
	sampler->taken = true;
	sampler->next = all;
	while (!atomic_compare_exchange_weak(&all, &sampler->next, sampler))
		;
	return sampler;
}

void samplers_return(struct sampler *sampler)
{
	sampler->taken = false;
}

unsigned samplers_count_running(void)
{
	unsigned count = 0;
	for (struct sampler *sampler = all; sampler; sampler = sampler->next)
		count += sampler->running;
	return count;
}

bool samplers_have_thread(pid_t tid)
{
	for (struct sampler *sampler = all; sampler; sampler = sampler->next)
		if (sampler->taken && sampler->state.tid == (uint32_t)tid)
			return true;
	return false;
}

void samplers_reset_after_fork(struct sampler *kept)
{
	ending = wants_files = false;
	for (struct sampler *sampler = all; sampler; sampler = sampler->next) {
		sampler->running = false;
		sampler->lock = false;
		sampler->taken = sampler == kept;
	}
}

static void for_each_running(void (*work)(struct sampler *))
{
	for (struct sampler *sampler = all; sampler; sampler = sampler->next) {
		if (!sampler->taken || !sys_lock(&sampler->lock, LOCK_PATIENCE_NS))
			continue;
		if (sampler->running)
			work(sampler);
		sys_unlock(&sampler->lock);
	}
}

static void drain(struct sampler *sampler)
{
	sampler_drain(sampler, PATIENT);
}

static void emit(struct sampler *sampler)
{
	drain(sampler);
	if (io_lock_acquire(PATIENT)) {
		sampler_emit(sampler, sys_now_ns());
		io_lock_release();
	}
}

void samplers_drain(void)
{
	sys_sigset mask = sys_block_signals();
	for_each_running(drain);
	sys_restore_signals(mask);
}

void samplers_follow_window(void)
{
	for_each_running(sampler_follow_window);
}

/**
 * Whether the process did enough to get a raw file. Scripts run small tools by the hundred, and
 * many children only call exec().
 */
static bool worth_a_file(enum raw_end end)
{
	if (process.sampled)
		return true;
	if (end == RAW_END_EXEC)
		return false;
	if (process.system_program)
		return window_measured_cpu_ns() >= 50 * NS_PER_MS;
	return (process.rank[0] && !process.forked) || window_measured_cpu_ns() >= NS_PER_MS;
}

static bool write_end(enum raw_end end, uint32_t detail, bool final)
{
	for_each_running(drain);
	if (!worth_a_file(end))
		return false;
	for_each_running(emit);
	if (!io_lock_acquire(PATIENT))
		return false;
	if (process.before_end) {
		output_commit(sys_now_ns());
		process.before_end();
	}
	output_end(sys_now_ns(), end, detail);
	if (final)
		process.stopped = true;
	wants_files = true;
	io_lock_release();
	return true;
}

static void keep_files(void)
{
	if (!io_lock_acquire(PATIENT))
		return;
	for (struct module *module = NULL; (module = modules_next(module));) {
		if (module->used)
			keep_by_copy(module);
		if (module->used && process.away)
			keep_for_elsewhere(module);
	}
	kernel_keep_symbols();
	wants_files = false;
	io_lock_release();
}

static bool end_process(enum raw_end end, uint32_t detail, bool final)
{
	if (!process_is_ours())
		return false;
	sys_sigset mask = sys_block_signals();
	bool written = false;
	if (sys_lock(&ending, 5 * LOCK_PATIENCE_NS)) {
		written = !process.stopped && write_end(end, detail, final);
		// Copying takes long, so it waits until the program has no more to do.
		if (wants_files && end != RAW_END_DURATION)
			keep_files();
		sys_unlock(&ending);
	}
	// Another thread is handling a fatal signal. That signal must decide the exit status, as it
	// would without the collector, so this thread waits for it.
	while (process.dying && end != RAW_END_SIGNAL)
		sys_pause();
	sys_restore_signals(mask);
	return written;
}

void samplers_end(enum raw_end end, uint32_t detail)
{
	end_process(end, detail, true);
}

bool samplers_prepare_to_end(enum raw_end end)
{
	return end_process(end, 0, false);
}
