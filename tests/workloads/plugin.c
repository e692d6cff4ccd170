// A library whose `run` burns in a function named by -DNAME, and in one that is not exported.

#include "work.h"

#ifndef NAME
#define NAME plugin_work
#endif

void NAME(double seconds);
void run(double seconds);

NOINLINE void NAME(double seconds)
{
	BURN(seconds);
}

DEFINE_WORK(first_hidden)
DEFINE_WORK(second_hidden)

void run(double seconds)
{
	NAME(seconds);
	first_hidden(seconds / 2);
	second_hidden(seconds / 4);
	__asm__ volatile("");
}
