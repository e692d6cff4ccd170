// Adds up LENGTH million terms, and prints ANSWER. It starts without libc's help, so that its call
// paths lie in this file alone and its stored binaries run with any glibc.

#include <stdio.h>
#include <stdlib.h>

static volatile double total;

static __attribute__((noipa)) void add_up(long count)
{
	double sum = 0;
	for (long i = 0; i < count; i++)
		sum = sum * 0.5 + 1;
	total = sum;
}

// On x86-64 the loader passes its clean-up function in the register of the third argument.
__attribute__((force_align_arg_pointer)) void start(long first, long second, void (*clean_up)(void))
{
	__asm__(".cfi_undefined rip"); // This is the outermost frame.
	add_up(LENGTH * 1000000L);
	printf("sum %d\n", ANSWER);
	clean_up();
	exit(0);
}
