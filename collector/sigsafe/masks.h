// The sampling signal, and a thread's signal mask as the program sees it.
//
// Sampling starts on SIGURG, which is ignored by default, so a stray one harms nothing. The signal
// does not queue, so a tick could swallow one that the program sends. Once the program installs a
// handler for it, as Go's runtime does, sampling therefore moves to SIGWINCH. Each thread follows
// at its next tick or its next change of mask. SIGWINCH is not the first choice, since resizing a
// terminal sends it. SIGPROF stays the program's.
//
// A thread's sampling signal stays unblocked, and what the program asked for is only remembered.
#pragma once

#include "sigsafe/process.h"

#define FIRST_SAMPLE_SIGNAL SIGURG
#define SPARE_SAMPLE_SIGNAL SIGWINCH

/** The signal that new tickers send. */
static inline int sample_signal(void)
{
	return process.signal_moved ? SPARE_SAMPLE_SIGNAL : FIRST_SAMPLE_SIGNAL;
}

/** The signals that some thread's ticker may send. */
static inline sys_sigset sample_signals(void)
{
	return sys_signal_bit(FIRST_SAMPLE_SIGNAL) | sys_signal_bit(sample_signal());
}

struct thread_mask {
	int signal;   // this thread's sampling signal; 0 in a thread that is not sampled
	bool blocked; // the program believes that it is blocked
	bool in_use;  // a wrapper is working on this struct, so the signal must not change now
	// The signals that the program blocked along with it. A mask can also be changed by a bare
	// system call or by siglongjmp(). If these are then unblocked, so is the sampling signal.
	sys_sigset witnesses;
};

extern THREAD_LOCAL struct thread_mask thread_mask;

/** Returns the mask that the program believes this thread to have, given the @real one. */
sys_sigset mask_believed(sys_sigset real);

/**
 * Make @signal the thread's sampling signal. Returns the mask that must take the place of the @real
 * one.
 */
sys_sigset mask_adopt(sys_sigset real, int signal);

/**
 * The next two functions bracket a call that must see the mask which the program believes in. In
 * between nothing is remembered, so it is no harm if the call never returns.
 */
void mask_make_real(void);
void mask_take_over(void);
