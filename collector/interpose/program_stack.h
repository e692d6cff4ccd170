// The alternate signal stack that the program set for a thread. signal_stack.h has ours.
#pragma once

#include "sigsafe/sys.h"

#include <signal.h>

/** The program's stack, even while ours replaces it. Its size is 0 if the program set none. */
extern THREAD_LOCAL stack_t program_stack;

/** Whether @stack is enabled, and has room for a signal frame and our handler. */
bool signal_frame_fits(const stack_t *stack);

/**
 * Give the calling thread the program's alternate stack if @to_program, and otherwise ours. The
 * program's is used only while it has an SA_ONSTACK handler, since it may later free it
 * unannounced.
 */
void signal_stack_lend(bool to_program);
