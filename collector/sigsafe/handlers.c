#include "sigsafe/handlers.h"

#include "sigsafe/foreign_threads.h"
#include "sigsafe/sampler_tick.h"
#include "sigsafe/samplers.h"
#include "sigsafe/window.h"

struct sigaction program_actions[NSIG];
_Atomic pid_t program_waiters[NSIG];

// The details of a signal of the program's that we sent to this thread again, to keep it pending.
static THREAD_LOCAL siginfo_t pending_info;
static THREAD_LOCAL pid_t pending_in; // a forked child inherits no pending signal

// Whether a tick has come as this thread opened its mask for a handler of the program's.
static THREAD_LOCAL volatile enum {
	NOT_OPENING,
	OPENING,
	TICK_PUT_OFF
} mask_opening;

bool signal_is_fatal(int signo)
{
	static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGTRAP, SIGABRT,
				    SIGBUS,  SIGFPE,  SIGUSR1, SIGSEGV, SIGUSR2, SIGPIPE,
				    SIGALRM, SIGTERM, SIGXCPU, SIGXFSZ, SIGSYS};
	for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
		if (fatal[i] == signo)
			return true;
	return false;
}

void call_on_own_stack(void (*function)(void *), void *argument)
{
	const stack_t *own = current_sampler ? &current_sampler->signal_stack : NULL;
	if (!own || (uintptr_t)__builtin_frame_address(0) - (uintptr_t)own->ss_sp < own->ss_size)
		function(argument);
	else
		arch_call_on_stack(function, argument, (char *)own->ss_sp + own->ss_size);
}

static void set_interrupted_mask(ucontext_t *context, sys_sigset mask)
{
	memcpy(&context->uc_sigmask, &mask, sizeof mask);
}

static void take_put_off_tick(void *context)
{
	int saved_errno = errno;
	sampler_tick(current_sampler, context);
	errno = saved_errno;
}

/**
 * Set the @mask of a handler of the program's. A tick that was pending together with its signal
 * arrives here, but belongs to the code that was @interrupted. On a shared CPU that is common,
 * since the sender gets to run at the scheduler's tick.
 */
static void open_mask(sys_sigset mask, ucontext_t *interrupted)
{
	mask_opening = OPENING;
	sys_restore_signals(mask);
	bool was_put_off = mask_opening == TICK_PUT_OFF;
	mask_opening = NOT_OPENING;
	if (was_put_off && current_sampler && process_is_ours()) {
		sys_block_signals();
		call_on_own_stack(take_put_off_tick, interrupted);
		sys_restore_signals(mask);
	}
}

/** Run the program's handler as the kernel would have. */
static void deliver(int signo, siginfo_t *info, ucontext_t *context)
{
	struct sigaction action = program_actions[signo];
	if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN)
		return;
	if ((action.sa_flags & SA_RESETHAND) && process_is_ours())
		program_actions[signo].sa_handler = SIG_DFL;
	sys_sigset mask = sys_sigset_of(&context->uc_sigmask) | sys_sigset_of(&action.sa_mask);
	if (!(action.sa_flags & SA_NODEFER))
		mask |= sys_signal_bit(signo);
	if ((action.sa_flags & SA_ONSTACK) && process.has_cramped_stack)
		mask |= sample_signals();
	open_mask(mask, context);
	action.sa_sigaction(signo, info, context);
}

static void send_again(int signo, siginfo_t *info, bool to_this_thread)
{
	long pid = SYS(getpid);
	long tid = SYS(gettid);
	if (to_this_thread && SYS(rt_tgsigqueueinfo, pid, tid, signo, info) < 0)
		SYS(tgkill, pid, tid, signo);
	if (!to_this_thread && SYS(rt_sigqueueinfo, pid, signo, info) < 0)
		SYS(kill, pid, signo);
}

static bool hand_to_waiter(int signo, const siginfo_t *info)
{
	pid_t waiter = program_waiters[signo];
	return waiter && info->si_code != SI_TKILL && waiter != SYS(gettid) &&
	       SYS(tgkill, process.pid, waiter, signo) == 0;
}

bool program_signal_recover(siginfo_t *info)
{
	bool from_ticker = ticker_sent(info);
	if (pending_in != process.pid || pending_info.si_signo != info->si_signo)
		return !from_ticker;
	if (from_ticker)
		*info = pending_info;
	pending_info.si_signo = 0;
	return true;
}

sys_sigset sample_signal_follow(sys_sigset real)
{
	int signal = sample_signal();
	if (!current_sampler || thread_mask.signal == signal || !process_is_ours() ||
	    !sampler_change_signal(current_sampler, signal))
		return real;
	return mask_adopt(real, signal);
}

static void tick(void *context)
{
	int saved_errno = errno;
	ucontext_t *interrupted = context;
	if (window_update(samplers_follow_window))
		samplers_end(RAW_END_DURATION, 0);
	sampler_tick(current_sampler, interrupted);
	foreign_threads_visit();
	if (!thread_mask.in_use)
		set_interrupted_mask(interrupted,
				     sample_signal_follow(sys_sigset_of(&interrupted->uc_sigmask)));
	errno = saved_errno;
}

void on_sample_signal(int signo, siginfo_t *info, void *context)
{
	if (!program_signal_recover(info)) {
		if (mask_opening == OPENING)
			mask_opening = TICK_PUT_OFF;
		else if (current_sampler)
			call_on_own_stack(tick, context);
		return;
	}
	sys_sigset real = sys_sigset_of(&((ucontext_t *)context)->uc_sigmask);
	mask_believed(real);
	if (signo != thread_mask.signal || !thread_mask.blocked) {
		deliver(signo, info, context);
	} else if (!hand_to_waiter(signo, info)) {
		// The program wants this signal left pending, so it is really blocked for a while.
		set_interrupted_mask(context, real | sys_signal_bit(signo));
		if (info->si_code == SI_TKILL) {
			pending_info = *info;
			pending_in = process.pid;
		}
		send_again(signo, info, info->si_code == SI_TKILL);
	}
}

static void end_by_signal(void *info)
{
	samplers_end(RAW_END_SIGNAL, (uint32_t)((siginfo_t *)info)->si_signo);
}

void on_fatal_signal(int signo, siginfo_t *info, void *context)
{
	if (program_actions[signo].sa_handler != SIG_DFL) {
		deliver(signo, info, context);
		return;
	}
	sys_block_signals();
	if (process_is_ours())
		process.dying = true;
	call_on_own_stack(end_by_signal, info);

	// The signal is sent again to arrive as this handler returns, so that a core file shows the
	// original fault.
	const uint64_t default_action[4] = {0};
	SYS(rt_sigaction, signo, default_action, NULL, sizeof(sys_sigset));
	send_again(signo, info, true);
	ucontext_t *interrupted = context;
	set_interrupted_mask(interrupted,
			     sys_sigset_of(&interrupted->uc_sigmask) & ~sys_signal_bit(signo));
}
