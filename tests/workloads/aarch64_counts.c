// Two functions that take turns, and run 100 and 300 million instructions in all.

#include "work.h"

#ifdef __aarch64__
#define ROUNDS 5

/** Ten million turns of @length instructions. */
#define DEFINE_LOOP(name, length)                                                                  \
	static NOINLINE void name(void)                                                            \
	{                                                                                          \
		long turns = 10000000, sum = 0;                                                    \
		__asm__ volatile("1: .rept " #length " - 2\n add %1, %1, 1\n .endr\n"              \
				 "subs %0, %0, 1\n b.ne 1b"                                        \
				 : "+r"(turns), "+r"(sum)                                          \
				 :                                                                 \
				 : "cc");                                                          \
	}

DEFINE_LOOP(short_loop, 2)
DEFINE_LOOP(long_loop, 6)

int main(void)
{
	for (int round = 0; round < ROUNDS; round++) {
		short_loop();
		long_loop();
	}
	return 0;
}
#endif
