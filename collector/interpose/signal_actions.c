#include "interpose/signal_actions.h"

#include "interpose/program_stack.h"
#include "interpose/real.h"
#include "sigsafe/handlers.h"

/** For each signal, the sampling signals that we added to its handler's mask, or removed. */
static _Atomic sys_sigset flipped[NSIG];

/** Signals for which the program has a handler with SA_ONSTACK. */
static _Atomic sys_sigset on_stack;

/** Another tool's sigaction(), which ours calls, may in turn call our syscall(). */
static THREAD_LOCAL bool changing;

static void set_bit(_Atomic sys_sigset *set, int signo, bool value)
{
	if (value)
		*set |= sys_signal_bit(signo);
	else
		*set &= ~sys_signal_bit(signo);
}

static bool is_handler(const struct sigaction *action)
{
	return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static bool is_sample_signal(int signo)
{
	return sample_signals() & sys_signal_bit(signo);
}

static bool stands_in(int signo, const struct sigaction *wanted)
{
	if (is_sample_signal(signo))
		return true;
	// The first process of a container is immune to default actions, and must stay so.
	if (!signal_is_fatal(signo) || process.pid == 1)
		return false;
	// After a one-shot handler the kernel would restore the default without us.
	return wanted->sa_handler == SIG_DFL ||
	       (is_handler(wanted) && (wanted->sa_flags & SA_RESETHAND));
}

/** Returns the action to install so that the program sees the behaviour of @wanted. */
static struct sigaction translate(int signo, const struct sigaction *wanted)
{
	struct sigaction actual = *wanted;
	if (stands_in(signo, wanted)) {
		actual.sa_sigaction = is_sample_signal(signo) ? on_sample_signal : on_fatal_signal;
		// sigfillset() leaves out the signal that cancels threads.
		memset(&actual.sa_mask, 0xff, sizeof actual.sa_mask);
		int flags = is_handler(wanted) ? wanted->sa_flags : SA_RESTART | SA_ONSTACK;
		actual.sa_flags = SA_SIGINFO | (flags & (SA_RESTART | SA_ONSTACK)) |
				  (is_sample_signal(signo) ? SA_ONSTACK : 0);
	} else if (is_handler(wanted) && (wanted->sa_flags & SA_ONSTACK) &&
		   process.has_cramped_stack) {
		actual.sa_mask.__val[0] |= sample_signals();
	} else if (!is_handler(&program_actions[sample_signal()])) {
		// The program's handler is sampled even if it asks to block every signal.
		sigdelset(&actual.sa_mask, sample_signal());
	}
	return actual;
}

static bool is_our_handler(const struct sigaction *action)
{
	return action->sa_sigaction == on_sample_signal || action->sa_sigaction == on_fatal_signal;
}

static void translate_back(int signo, struct sigaction *action)
{
	if (is_our_handler(action))
		*action = program_actions[signo];
	else
		action->sa_mask.__val[0] ^= flipped[signo];
}

/** Leave SIGURG to the program. See sigsafe/masks.h. */
static void move_sample_signal(void)
{
	// The first tick of the new signal must find our handler.
	struct sigaction action = {0};
	REAL(sigaction)(SPARE_SAMPLE_SIGNAL, NULL, &action);
	if (!is_our_handler(&action)) {
		translate_back(SPARE_SAMPLE_SIGNAL, &action);
		program_actions[SPARE_SAMPLE_SIGNAL] = action;
		action.sa_sigaction = on_sample_signal;
		action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
		memset(&action.sa_mask, 0xff, sizeof action.sa_mask);
		REAL(sigaction)(SPARE_SAMPLE_SIGNAL, &action, NULL);
	}
	if (!atomic_exchange(&process.signal_moved, true))
		signal_actions_take_over();
}

int signal_actions_change(int signo, const struct sigaction *wanted, struct sigaction *old)
{
	if (!process.pid || signo < 1 || signo >= NSIG)
		return REAL(sigaction)(signo, wanted, old);

	// The child of vfork() has actions of its own, but shares our variables with its parent.
	bool ours = wanted && process_is_ours();
	struct sigaction actual = ours ? translate(signo, wanted) : (struct sigaction){0};
	struct sigaction previous = {0};
	sys_sigset mask = sys_block_signals();
	changing = true;
	int result = REAL(sigaction)(signo, ours ? &actual : wanted, &previous);
	changing = false;
	translate_back(signo, &previous);
	if (result == 0 && ours) {
		if (stands_in(signo, wanted))
			program_actions[signo] = *wanted;
		flipped[signo] = is_our_handler(&actual) ? 0
							 : sys_sigset_of(&actual.sa_mask) ^
								   sys_sigset_of(&wanted->sa_mask);
		bool needed_stack = on_stack;
		set_bit(&on_stack, signo, is_handler(wanted) && (wanted->sa_flags & SA_ONSTACK));
		if (needed_stack != (on_stack != 0))
			signal_stack_lend(on_stack);
		if (signo == FIRST_SAMPLE_SIGNAL && is_handler(wanted) && !process.signal_moved) {
			move_sample_signal();
			mask = sample_signal_follow(mask);
		}
	}
	sys_restore_signals(mask);
	if (result == 0 && old)
		*old = previous;
	return result;
}

void signal_actions_take_over(void)
{
	for (int signo = 1; signo < NSIG; signo++) {
		// Setting the action of a signal that is ignored would discard one that is pending.
		struct sigaction action = {0};
		if (signal_actions_change(signo, NULL, &action) == 0 &&
		    (stands_in(signo, &action) || is_handler(&action)))
			signal_actions_change(signo, &action, NULL);
	}
}

void signal_actions_reclaim(void)
{
	struct sigaction action = {0};
	int signo = sample_signal();
	if (REAL(sigaction)(signo, NULL, &action) == 0 && !is_our_handler(&action))
		signal_actions_change(signo, &action, NULL);
}

bool signal_actions_stand_in_for(int signo)
{
	return process.pid && !changing && signo > 0 && signo < NSIG && is_sample_signal(signo);
}

static void block_samples(int how)
{
	if (thread_mask.blocked) {
		sys_sigset samples = sys_signal_bit(thread_mask.signal);
		SYS(rt_sigprocmask, how, &samples, NULL, sizeof samples);
	}
}

void signal_actions_before_exec(void)
{
	if (!process_is_ours())
		return;
	block_samples(SIG_BLOCK);
	for (int signo = 1; signo < NSIG; signo++)
		if (is_sample_signal(signo) && program_actions[signo].sa_handler == SIG_IGN)
			REAL(sigaction)(signo, &program_actions[signo], NULL);
}

void signal_actions_after_failed_exec(void)
{
	if (!process_is_ours())
		return;
	for (int signo = 1; signo < NSIG; signo++) {
		struct sigaction action = program_actions[signo];
		if (is_sample_signal(signo))
			signal_actions_change(signo, &action, NULL);
	}
	block_samples(SIG_UNBLOCK);
}

EXPORT int sigaction(int signo, const struct sigaction *action, struct sigaction *old)
{
	return signal_actions_change(signo, action, old);
}

/** A program or tool that defines sigaction() itself may reach glibc's by this name. */
EXPORT int __sigaction(int signo, const struct sigaction *action, struct sigaction *old);
int __sigaction(int signo, const struct sigaction *action, struct sigaction *old)
{
	return signal_actions_change(signo, action, old);
}

/** Signals that siginterrupt() has asked signal() not to restart calls for. */
static _Atomic sys_sigset interrupting;

static sighandler_t set_handler(int signo, sighandler_t handler, int flags)
{
	struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
	struct sigaction old = {0};
	if (handler == SIG_ERR || signo < 1 || signo >= NSIG) {
		errno = EINVAL;
		return SIG_ERR;
	}
	if (flags & SA_RESTART)
		sigaddset(&action.sa_mask, signo);
	if (interrupting & sys_signal_bit(signo))
		action.sa_flags &= ~SA_RESTART;
	return signal_actions_change(signo, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

EXPORT sighandler_t signal(int signo, sighandler_t handler)
{
	return set_handler(signo, handler, SA_RESTART);
}

EXPORT sighandler_t bsd_signal(int signo, sighandler_t handler);
sighandler_t bsd_signal(int signo, sighandler_t handler)
{
	return set_handler(signo, handler, SA_RESTART);
}

EXPORT sighandler_t sysv_signal(int signo, sighandler_t handler)
{
	return set_handler(signo, handler, (int)(SA_RESETHAND | SA_NODEFER));
}

/** What signal() becomes in a strict ISO C build. */
EXPORT sighandler_t __sysv_signal(int signo, sighandler_t handler)
{
	return set_handler(signo, handler, (int)(SA_RESETHAND | SA_NODEFER));
}

EXPORT int sigignore(int signo)
{
	return set_handler(signo, SIG_IGN, 0) == SIG_ERR ? -1 : 0;
}

EXPORT sighandler_t sigset(int signo, sighandler_t handler)
{
	sigset_t one, before;
	struct sigaction old = {0};
	struct sigaction action = {.sa_handler = handler};
	bool hold = handler == SIG_HOLD;
	sigemptyset(&one);
	if (sigaddset(&one, signo) < 0 ||
	    signal_actions_change(signo, hold ? NULL : &action, &old) < 0 ||
	    sigprocmask(hold ? SIG_BLOCK : SIG_UNBLOCK, &one, &before) < 0)
		return SIG_ERR;
	return sigismember(&before, signo) ? SIG_HOLD : old.sa_handler;
}

EXPORT int siginterrupt(int signo, int interrupt)
{
	struct sigaction action = {0};
	if (signal_actions_change(signo, NULL, &action) < 0)
		return -1;
	set_bit(&interrupting, signo, interrupt);
	action.sa_flags = interrupt ? action.sa_flags & ~SA_RESTART : action.sa_flags | SA_RESTART;
	return signal_actions_change(signo, &action, NULL);
}

/**
 * A process that sends itself a fatal signal must not return from kill(). Our handler could run on
 * another thread while the sender went on, so the signal is raised on the sender's thread.
 */
EXPORT int kill(pid_t pid, int signo)
{
	sigset_t mask;
	struct sigaction action = {0};
	if (pid == process.pid && pid > 1 && signal_is_fatal(signo) && process_is_ours() &&
	    signal_actions_change(signo, NULL, &action) == 0 && action.sa_handler == SIG_DFL &&
	    pthread_sigmask(SIG_BLOCK, NULL, &mask) == 0 && !sigismember(&mask, signo))
		return raise(signo);
	return REAL(kill)(pid, signo);
}
