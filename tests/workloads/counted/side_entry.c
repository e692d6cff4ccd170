// Most calls enter a loop in its middle, at an address that is worked out as the program runs.

#include <stdio.h>

#ifdef __x86_64__
__asm__(".text\n.globl looping\n.type looping, @function\nlooping:\n"
	"	movl $0, %eax\n"
	"	ret\n" // The loop begins 6 bytes into the function.
	"1:	addsd %xmm1, %xmm0\n"
	"	dec %edi\n"
	"	jnz 1b\n"
	"	ret\n"
	".size looping, . - looping");
#define LOOP_OFFSET 6
#else
__asm__(".text\n.globl looping\n.type looping, %function\nlooping:\n"
	"	mov w0, 0\n"
	"	ret\n"
	"1:	fadd d0, d0, d1\n"
	"	subs w0, w0, 1\n"
	"	b.ne 1b\n"
	"	ret\n"
	".size looping, . - looping");
#define LOOP_OFFSET 8
#endif

typedef double loop(int passes, double sum, double term);
loop looping;

int main(void)
{
	static volatile int offset = LOOP_OFFSET;
	double sum = 0;
	for (int i = 0; i < 1000; i++)
		sum = ((loop *)((char *)looping + offset))(100000, sum, 1);
	printf("%.0f\n", sum);
}
