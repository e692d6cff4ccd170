#include "interpose/program_stack.h"

#include "sigsafe/sampler.h"

#include <sys/auxv.h>

#ifndef AT_MINSIGSTKSZ
#define AT_MINSIGSTKSZ 51
#endif

THREAD_LOCAL stack_t program_stack;

bool signal_frame_fits(const stack_t *stack)
{
	// Kernels that do not give the size of a signal frame have none above AVX-512's.
	size_t frame_size = getauxval(AT_MINSIGSTKSZ);
	const size_t handler_size = 512;
	return !(stack->ss_flags & SS_DISABLE) &&
	       stack->ss_size >= (frame_size ? frame_size : 4096) + handler_size;
}

void signal_stack_lend(bool to_program)
{
	if (current_sampler && signal_frame_fits(&program_stack))
		SYS(sigaltstack, to_program ? &program_stack : &current_sampler->signal_stack,
		    NULL);
}
