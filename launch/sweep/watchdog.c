#include "sweep/watchdog.h"

#include "sweep/process_status.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_PIDS (1 << 22) // This is the kernel's PID_MAX_LIMIT.
#define TABLE_SIZE (MAX_PIDS / 8)

static _Noreturn void watch(const struct watchdog *watchdog, pid_t sweep)
{
	setsid();
	prctl(PR_SET_NAME, "turns-watchdog");
	prctl(PR_SET_PDEATHSIG, SIGRTMIN);
	// The lock on the sweep's folder must end with the sweep.
	index_list descriptors = {0};
	process_list_numbers("/proc/self/fd", &descriptors);
	ARRAY_EACH(fd, &descriptors)
		close((int)*fd);
	sigset_t end;
	sigemptyset(&end);
	sigaddset(&end, SIGRTMIN);
	while (getppid() == sweep && sigwaitinfo(&end, NULL) < 0)
		;
	for (pid_t byte = TABLE_SIZE - 1; byte >= 0; byte--)
		for (int bit = 7; watchdog->is_stopped[byte] && bit >= 0; bit--)
			if (watchdog->is_stopped[byte] >> bit & 1)
				kill(8 * byte + bit, SIGCONT);
	_exit(0);
}

struct error *watchdog_init(struct watchdog *watchdog)
{
	*watchdog = (struct watchdog){0};
	void *table =
		mmap(NULL, TABLE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (table == MAP_FAILED)
		return error_from_errno("cannot map memory");
	watchdog->is_stopped = table;
	sigset_t all, before;
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);
	pid_t sweep = getpid();
	if ((watchdog->pid = fork()) == 0)
		watch(watchdog, sweep);
	struct error *error = watchdog->pid < 0 ? error_from_errno("cannot start a process") : NULL;
	sigprocmask(SIG_SETMASK, &before, NULL);
	return error;
}

void watchdog_fini(struct watchdog *watchdog)
{
	if (watchdog->pid > 0) {
		kill(watchdog->pid, SIGRTMIN);
		while (waitpid(watchdog->pid, NULL, 0) < 0 && errno == EINTR)
			;
	}
	if (watchdog->is_stopped)
		munmap(watchdog->is_stopped, TABLE_SIZE);
}

void watchdog_note(struct watchdog *watchdog, pid_t pid, bool is_stopped)
{
	unsigned char *byte = &watchdog->is_stopped[pid % MAX_PIDS / 8];
	*byte = (unsigned char)((*byte & ~(1 << pid % 8)) | is_stopped << pid % 8);
}
