// Compiled twice, from two files or folders, with -DENTRY and -DSECONDS.

#include "../work.h"

#ifndef ENTRY
#define ENTRY first
#define SECONDS 0.1
#endif

static NOINLINE void helper(void)
{
	BURN(SECONDS);
}

void ENTRY(void);
void ENTRY(void)
{
	helper();
	__asm__ volatile("");
}
