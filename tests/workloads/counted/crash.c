// A hot function faults, and the handler prints whether the address that it sees is in that
// function. With an argument the handler mends the fault and returns; otherwise it jumps out.

#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>

#define LENGTH 512
#define PAGE 65536

static double *data;
static const char *seen = "nothing";
static sigjmp_buf escape;
static int mends;

double add_up(const double *values);

__attribute__((noinline)) double add_up(const double *values)
{
	double sum = 0;
	for (int i = 0; i < LENGTH; i++)
		sum += values[i];
	return sum;
}

static void on_fault(int signo, siginfo_t *info, void *context)
{
	const mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
#ifdef __x86_64__
	void *pc = (void *)machine->gregs[REG_RIP];
#else
	void *pc = (void *)machine->pc;
#endif
	Dl_info place;
	seen = dladdr(pc, &place) && place.dli_sname ? place.dli_sname : "no symbol";
	if (!mends)
		siglongjmp(escape, 1);
	mprotect(data, PAGE, PROT_READ);
}

int main(int argc, char **argv)
{
	mends = argc > 1;
	data = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO},
		  NULL);
	static volatile double sink;
	for (int i = 0; i < 100000; i++) {
		sink = add_up(data);
		__asm__ volatile("" ::: "memory");
	}
	mprotect(data, PAGE, PROT_NONE);
	if (!sigsetjmp(escape, 1))
		sink = add_up(data);
	struct sigaction own;
	sigaction(SIGSEGV, NULL, &own);
	printf("%s %d\n", seen, own.sa_sigaction == on_fault);
}
