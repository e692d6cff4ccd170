// spin [SECONDS [STATUS]]: burn that long in `work`, reached through `outer`.

#include "work.h"

DEFINE_WORK(work)

static NOINLINE void outer(double seconds)
{
	work(seconds);
	__asm__ volatile(""); // no tail call
}

int main(int argc, char **argv)
{
	outer(argc > 1 ? strtod(argv[1], NULL) : 0.2);
	puts("done");
	report_cpu();
	return argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
}
