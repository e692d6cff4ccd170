// Runtimes that avoid libc's wrappers often still make their system calls through syscall(). The
// few calls that concern the collector are sent through our wrappers.

#include "collector.h"
#include "interpose/real.h"
#include "interpose/signal_actions.h"
#include "interpose/signal_stack.h"
#include "interpose/waits.h"

#include <stdarg.h>

/** This is the kernel's struct sigaction, on both processors. */
struct kernel_action {
	sighandler_t handler;
	unsigned long flags;
	void (*restorer)(void);
	sys_sigset mask;
};

static long change_action(int signo, const struct kernel_action *wanted, struct kernel_action *old)
{
	// The kernel is asked first, since it answers a wrong address with EFAULT.
	struct kernel_action given;
	if ((wanted && !sys_read_memory(&given, (uintptr_t)wanted, sizeof given)) ||
	    SYS(rt_sigaction, signo, NULL, old, sizeof(sys_sigset)) < 0)
		return REAL(syscall)(SYS_rt_sigaction, signo, wanted, old, sizeof(sys_sigset));

	struct sigaction action = {0}, previous = {0};
	if (wanted) {
		action.sa_handler = given.handler;
		action.sa_flags = (int)given.flags;
		action.sa_restorer = given.restorer;
		action.sa_mask.__val[0] = given.mask;
	}
	int result = signal_actions_change(signo, wanted ? &action : NULL, &previous);
	if (result == 0 && old)
		*old = (struct kernel_action){previous.sa_handler, (unsigned)previous.sa_flags,
					      previous.sa_restorer,
					      sys_sigset_of(&previous.sa_mask)};
	return result;
}

/** The call is made on the mask that the program believes in, and its result is then taken over. */
static long change_mask(const long words[])
{
	mask_make_real();
	long result = REAL(syscall)(SYS_rt_sigprocmask, words[0], words[1], words[2], words[3]);
	mask_take_over();
	return result;
}

EXPORT long syscall(long number, ...)
{
	va_list rest;
	va_start(rest, number);
	long words[6];
	for (int i = 0; i < 6; i++)
		words[i] = va_arg(rest, long);
	va_end(rest);

	int first = (int)words[0];
	if (number == SYS_rt_sigaction && (size_t)words[3] == sizeof(sys_sigset) &&
	    signal_actions_stand_in_for(first))
		return change_action(first, (void *)words[1], (void *)words[2]);
	// Unwinders make this call with a wrong operation, to learn whether an address is mapped.
	if (number == SYS_rt_sigprocmask && current_sampler && !thread_mask.in_use &&
	    (first == SIG_BLOCK || first == SIG_UNBLOCK || first == SIG_SETMASK) &&
	    process_is_ours() && !signal_stack_is_cramped_here())
		return change_mask(words);
	if (number == SYS_exit_group)
		collector_exit(first);
	if (number == SYS_futex)
		return WAITING(CALL_futex, REAL(syscall)(number, words[0], words[1], words[2],
							 words[3], words[4], words[5]));
	return REAL(syscall)(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
