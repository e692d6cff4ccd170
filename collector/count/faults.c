// A fault in a copy would show the program's handler an address that no symbol covers. So a handler
// of ours stands before it, and gives it the original's address for as long as it runs.

#include "count/counter.h"

#include <errno.h>
#include <signal.h>

typedef void full_handler(int, siginfo_t *, void *);

static const int fault_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};

/** What the program believes it has installed, by signal, while on_fault() stands in its place. */
static struct {
	full_handler *_Atomic function;
	atomic_bool takes_info;
} handlers[NSIG];

static bool is_fault(int signo)
{
	for (size_t i = 0; i < sizeof fault_signals / sizeof *fault_signals; i++)
		if (signo == fault_signals[i])
			return plan;
	return false;
}

static void on_fault(int signo, siginfo_t *info, void *context)
{
	uintptr_t *pc = count_arch_pc(context), true_pc = *pc;
	struct origin origin;
	bool is_moved = origin_find(true_pc, &origin) && origin.is_ours && !origin.is_added;
	// Unless the handler comes back to this instruction, its block runs only in part.
	struct count_sample *mark = is_moved ? samples_add(&origin, COUNT_SAMPLE_FAULT) : NULL;
	if (is_moved) {
		*pc = origin.address;
		if (info->si_code > 0 && (uintptr_t)info->si_addr == true_pc)
			info->si_addr = (void *)origin.address;
	}
	// The kernel passes all three arguments to a handler of either kind.
	handlers[signo].function(signo, info, context);
	if (is_moved && *pc == origin.address) {
		*pc = true_pc;
		samples_withdraw(mark);
	}
}

/** If @action has a handler of the program's, put ours in its place. */
static bool stand_in(int signo, struct sigaction *action)
{
	if (action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN ||
	    action->sa_sigaction == on_fault)
		return false;
	handlers[signo].function = action->sa_sigaction;
	handlers[signo].takes_info = action->sa_flags & SA_SIGINFO;
	action->sa_sigaction = on_fault;
	action->sa_flags |= SA_SIGINFO;
	return true;
}

static void take_over(int signo)
{
	struct sigaction action;
	if (ORIGINAL(sigaction)(signo, NULL, &action) == 0 && stand_in(signo, &action))
		ORIGINAL(sigaction)(signo, &action, NULL);
}

void faults_init(void)
{
	for (size_t i = 0; i < sizeof fault_signals / sizeof *fault_signals; i++)
		take_over(fault_signals[i]);
}

EXPORTED int sigaction(int signo, const struct sigaction *action, struct sigaction *old)
{
	if (!is_fault(signo))
		return ORIGINAL(sigaction)(signo, action, old);
	full_handler *old_function = handlers[signo].function;
	bool took_info = handlers[signo].takes_info;
	struct sigaction own;
	if (action) {
		own = *action;
		stand_in(signo, &own);
	}
	int result = ORIGINAL(sigaction)(signo, action ? &own : NULL, old);
	if (result == 0 && old && old->sa_sigaction == on_fault) {
		old->sa_sigaction = old_function;
		old->sa_flags &= took_info ? ~0 : ~SA_SIGINFO;
	}
	return result;
}

static sighandler_t set_handler(__typeof__(signal) *original, int signo, sighandler_t handler)
{
	if (!is_fault(signo))
		return original(signo, handler);
	void *old_function = handlers[signo].function;
	sighandler_t old = original(signo, handler);
	int saved_errno = errno;
	take_over(signo);
	errno = saved_errno;
	return (void *)old == (void *)on_fault ? (sighandler_t)old_function : old;
}

#define DEFINE_SETTER(name)                                                                        \
	EXPORTED sighandler_t name(int signo, sighandler_t handler)                                \
	{                                                                                          \
		return set_handler((__typeof__(signal) *)redirect_original(#name), signo,          \
				   handler);                                                       \
	}

// Any of these returns the earlier handler, which must be the program's and not ours.
sighandler_t bsd_signal(int signo, sighandler_t handler);
DEFINE_SETTER(signal)
DEFINE_SETTER(bsd_signal)
DEFINE_SETTER(ssignal)
DEFINE_SETTER(sigset)
DEFINE_SETTER(sysv_signal)
DEFINE_SETTER(__sysv_signal) // This is what signal() becomes under -std=c99 and the like.
