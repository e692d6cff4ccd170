// Stacks with no room to spare, and stacks far deeper than a path can be.
// Link with -z now: binding a symbol takes stack too.

#include "../work.h"

#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

static double seconds;

static NOINLINE void work(void)
{
	// Calls nothing that needs much stack: the duration is scaled beforehand.
	for (double until = THREAD_SECONDS() + seconds; THREAD_SECONDS() < until;)
		for (long turn = 0; turn < 400000; turn++)
			__asm__ volatile("" : "+r"(turn));
}

/** @size bytes with nothing mapped below them. */
static void *guarded(size_t size)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	char *memory =
		mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	mprotect(memory, page, PROT_NONE);
	return memory + page;
}

static void *nearly_full(void *unused)
{
	pthread_attr_t attributes;
	void *bottom;
	size_t size;
	pthread_getattr_np(pthread_self(), &attributes);
	pthread_attr_getstack(&attributes, &bottom, &size);
	volatile char filler[(char *)__builtin_frame_address(0) - (char *)bottom - 1024];
	filler[0] = 0;
	work();
	return filler[0] ? unused : NULL;
}

static void minimum_thread(void)
{
	pthread_attr_t attributes;
	pthread_t thread;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, (size_t)PTHREAD_STACK_MIN);
	EXPECT(pthread_create(&thread, &attributes, nearly_full, NULL) == 0);
	pthread_join(thread, NULL);
}

static void on_alternate_stack(int signo)
{
	// Saving and restoring the mask must not let a second frame in.
	static sigset_t none, before;
	sigprocmask(SIG_BLOCK, &none, &before);
	sigprocmask(SIG_SETMASK, &before, NULL);
	EXPECT(!sigismember(&before, SIGURG));
	double whole = seconds;
	seconds /= 20;
	work();
	seconds = whole - seconds;
}

static void small_alternate_stack(size_t spare)
{
	stack_t stack = {.ss_size = getauxval(AT_MINSIGSTKSZ) + spare}, seen;
#ifdef __aarch64__
	// The kernel takes no smaller one, although its frames may be.
	if (stack.ss_size < 5120)
		stack.ss_size = 5120;
#endif
	stack.ss_sp = guarded(stack.ss_size);
	EXPECT(sigaltstack(&stack, &seen) == 0 && seen.ss_flags == SS_DISABLE);
	sigaction(SIGUSR1,
		  &(struct sigaction){.sa_handler = on_alternate_stack, .sa_flags = SA_ONSTACK},
		  NULL);
	raise(SIGUSR1);
	work();
	EXPECT(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &seen) == 0);
	EXPECT(seen.ss_sp == stack.ss_sp && seen.ss_size == stack.ss_size && seen.ss_flags == 0);
}

/** With its handler gone, the stack is ordinary memory again, although it was never disabled. */
static void abandoned_alternate_stack(void)
{
	static char memory[1 << 16];
	struct sigaction before;
	sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = sizeof memory}, NULL);
	sigaction(SIGSEGV,
		  &(struct sigaction){.sa_handler = on_alternate_stack, .sa_flags = SA_ONSTACK},
		  &before);
	sigaction(SIGSEGV, &before, NULL);
	memset(memory, 0, sizeof memory);
	work();
	for (size_t i = 0; i < sizeof memory; i++)
		EXPECT(((volatile char *)memory)[i] == 0);
}

static void coroutine(void)
{
	static ucontext_t outer, inner;
	getcontext(&inner);
	inner.uc_stack = (stack_t){.ss_sp = guarded(1024), .ss_size = 1024};
	inner.uc_link = &outer;
	makecontext(&inner, work, 0);
	swapcontext(&outer, &inner);
}

static NOINLINE void descend(int depth)
{
	if (depth)
		descend(depth - 1);
	else
		work();
	__asm__ volatile("");
}

int main(int argc, char **argv)
{
	seconds = scaled(0.4);
	if (MODE("minimum"))
		minimum_thread();
	if (MODE("alternate"))
		small_alternate_stack(1024);
	if (MODE("tiny-alternate"))
		small_alternate_stack(384);
	if (MODE("abandoned"))
		abandoned_alternate_stack();
	if (MODE("coroutine"))
		coroutine();
	if (MODE("deep"))
		descend(100000);
	report_cpu();
	return 0;
}
