// Takes charge of signals in every way, SIGURG among them, and must see only its own.

#include "../work.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t received;

DEFINE_WORK(work)

static void count(int signo)
{
	received++;
}

static int is_blocked(int signo)
{
	sigset_t mask;
	pthread_sigmask(SIG_BLOCK, NULL, &mask);
	return sigismember(&mask, signo);
}

static void *blocked_worker(void *unused)
{
	EXPECT(is_blocked(SIGURG));
	work(0.3);
	return NULL;
}

static void block_and_wait(void)
{
	sigset_t all;
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	pthread_t thread;
	pthread_create(&thread, NULL, blocked_worker, NULL);
	EXPECT(sigtimedwait(&all, NULL, &(struct timespec){0, 50000000}) < 0 && errno == EAGAIN);
	pthread_join(thread, NULL);

	int signo;
	kill(getpid(), SIGURG);
	EXPECT(sigwait(&all, &signo) == 0 && signo == SIGURG);
	work(0.3);
	kill(getpid(), SIGUSR1);
	EXPECT(sigwait(&all, &signo) == 0 && signo == SIGUSR1);

	struct signalfd_siginfo info;
	int fd = signalfd(-1, &all, SFD_NONBLOCK);
	EXPECT(read(fd, &info, sizeof info) < 0);
	raise(SIGURG);
	EXPECT(read(fd, &info, sizeof info) == sizeof info && info.ssi_signo == SIGURG);
}

static void reset_all(void)
{
	for (int signo = 1; signo < SIGRTMIN - 2; signo++) {
		struct sigaction action;
		EXPECT(sigaction(signo, NULL, &action) == 0);
		printf("%d", action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN);
		signal(signo, SIG_DFL);
	}
	work(0.3);
	for (int signo = 1; signo < SIGRTMIN; signo++)
		signal(signo, SIG_IGN);
	work(0.3);
}

static void use_profiling_timer(void)
{
	signal(SIGPROF, count);
	setitimer(ITIMER_PROF, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL);
	work(0.6);
	EXPECT(received > scaled(0.6) * 100 / 3 - 2);
}

static void busy_handler(int signo)
{
	work(0.06);
}

static void work_in_handlers(void)
{
	struct sigaction action = {.sa_handler = busy_handler};
	sigfillset(&action.sa_mask);
	sigaction(SIGUSR1, &action, NULL);
	for (int i = 0; i < 10; i++)
		raise(SIGUSR1);
	EXPECT(sigaction(SIGUSR1, NULL, &action) == 0 && sigismember(&action.sa_mask, SIGURG));
}

static void use_our_signal(void)
{
	EXPECT(signal(SIGURG, count) == SIG_DFL);
	work(0.3);
	EXPECT(received == 0);
	raise(SIGURG);
	EXPECT(received == 1);

	sigset_t urgent, pending, none;
	sigemptyset(&none);
	sigemptyset(&urgent);
	sigaddset(&urgent, SIGURG);
	sigprocmask(SIG_BLOCK, &urgent, NULL);
	raise(SIGURG);
	EXPECT(received == 1 && sigpending(&pending) == 0 && sigismember(&pending, SIGURG));
	EXPECT(sigsuspend(&none) < 0 && received == 2 && is_blocked(SIGURG));
	raise(SIGURG);
	sigprocmask(SIG_UNBLOCK, &urgent, NULL);
	EXPECT(received == 3);

	EXPECT(sysv_signal(SIGURG, count) == count);
	raise(SIGURG);
	raise(SIGURG);
	EXPECT(received == 4);
	work(0.3);
	EXPECT(signal(SIGURG, SIG_DFL) == SIG_DFL);
}

static void pass_on_through_exec(char *program)
{
	sigset_t urgent;
	sigemptyset(&urgent);
	sigaddset(&urgent, SIGURG);
	sigprocmask(SIG_BLOCK, &urgent, NULL);
	signal(SIGURG, SIG_IGN);
	execl("/no/such/program", "program", NULL);
	work(0.3);
	execl(program, program, "inherited", NULL);
}

int main(int argc, char **argv)
{
	if (MODE("block"))
		block_and_wait();
	if (MODE("reset"))
		reset_all();
	if (MODE("sigprof"))
		use_profiling_timer();
	if (MODE("handlers"))
		work_in_handlers();
	if (MODE("sigurg"))
		use_our_signal();
	if (MODE("exec"))
		pass_on_through_exec(argv[0]);
	if (MODE("inherited")) {
		EXPECT(is_blocked(SIGURG) && signal(SIGURG, SIG_DFL) == SIG_IGN);
		work(0.3);
	}
	report_cpu();
	return 0;
}
