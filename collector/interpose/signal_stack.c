#include "interpose/signal_stack.h"

#include "interpose/program_stack.h"
#include "interpose/real.h"
#include "interpose/signal_actions.h"
#include "sigsafe/process.h"

// A stack of this size holds two signal frames on any processor, and the handler between them.
#define ROOMY_SIZE 32768

void signal_stack_install(const struct sampler *sampler)
{
	stack_t present = {.ss_flags = SS_DISABLE};
	SYS(sigaltstack, NULL, &present);
	if (present.ss_sp == sampler->signal_stack.ss_sp)
		return;
	program_stack = present.ss_flags & SS_DISABLE ? (stack_t){0} : present;
	if (!signal_frame_fits(&present))
		SYS(sigaltstack, &sampler->signal_stack, NULL);
	else if (present.ss_size < ROOMY_SIZE && !atomic_exchange(&process.has_cramped_stack, true))
		signal_actions_take_over();
}

bool signal_stack_is_cramped_here(void)
{
	return program_stack.ss_size < ROOMY_SIZE &&
	       (uintptr_t)__builtin_frame_address(0) - (uintptr_t)program_stack.ss_sp <
		       program_stack.ss_size;
}

bool signal_stack_remove(const struct sampler *sampler)
{
	stack_t present = {0};
	SYS(sigaltstack, NULL, &present);
	if (present.ss_sp != sampler->signal_stack.ss_sp)
		return true;
	stack_t restored =
		program_stack.ss_size ? program_stack : (stack_t){.ss_flags = SS_DISABLE};
	return SYS(sigaltstack, &restored, NULL) == 0;
}

EXPORT int sigaltstack(const stack_t *stack, stack_t *old)
{
	const struct sampler *sampler = current_sampler;
	if (!sampler)
		return REAL(sigaltstack)(stack, old);

	int saved_errno = errno;
	sys_sigset mask = sys_block_signals();
	stack_t previous;
	int result = REAL(sigaltstack)(stack, &previous);
	if (result == 0 && previous.ss_sp == sampler->signal_stack.ss_sp) {
		int in_use = previous.ss_flags & SS_ONSTACK;
		previous = program_stack;
		previous.ss_flags |= previous.ss_size ? in_use : SS_DISABLE;
	}
	if (result == 0 && stack && process_is_ours()) {
		signal_stack_install(sampler);
		errno = saved_errno;
	}
	sys_restore_signals(mask);
	if (result == 0 && old)
		*old = previous;
	return result;
}
