// Calls an x86-64 function that only a pun can patch, and prints whether it was patched. With
// CROWDED=1, the addresses where the pun's stub could lie are taken first.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define MIB (1l << 20)

unsigned tiny(unsigned value);

// The traps leave no relay within a hop's reach, and make the pun lead about 800 MiB down.
__asm__(".pushsection .text\n"
	".fill 200, 1, 0xcc\n"
	".globl tiny\n"
	".type tiny, @function\n"
	"tiny: .cfi_startproc\n"
	"lea 1(%rdi), %eax\n"
	"ret\n"
	".cfi_endproc\n"
	".size tiny, . - tiny\n"
	".fill 200, 1, 0xcc\n"
	".popsection");

/** This runs before any library's constructor, and leaves room for the copies. */
static void crowd(int argc, char **argv, char **environment)
{
	char *start = (char *)((long)tiny & -MIB) - 2100 * MIB;
	for (; *environment; environment++)
		if (strcmp(*environment, "CROWDED=1") == 0 &&
		    mmap(start, 2080 * MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != start)
			abort();
}

__attribute__((used, section(".preinit_array"))) static __typeof__(crowd) *const early = crowd;

int main(void)
{
	unsigned sum = 0;
	for (int i = 0; i < 100000000; i++)
		sum = tiny(sum);
	printf("%u %s\n", sum,
	       memcmp((const char *)tiny, "\x8d\x47\x01\xc3", 4) ? "patched" : "unpatched");
}
