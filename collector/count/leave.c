// The ways in which a program ends without being killed. Each reports the counts first.

#include "count/counter.h"
#include "interpose/exec.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static void finish(int status, void *argument)
{
	int saved_errno = errno;
	if (pool_leave()) {
		install_new_modules(true);
		counter_report();
	}
	errno = saved_errno;
}

static void finish_quickly(void)
{
	finish(0, NULL);
}

void leave_init(void)
{
	// finish() is registered before the loader's own handler, which runs the destructors, and
	// so runs after it.
	on_exit(finish, NULL);
	at_quick_exit(finish_quickly);
}

EXPORTED void _exit(int status)
{
	if (plan && pool_leave())
		counter_report();
	for (;;)
		syscall(SYS_exit_group, status);
}

EXPORTED void _Exit(int status)
{
	_exit(status);
}

int exec_intercept(const struct exec_call *call, char *const envp[])
{
	if (plan && pool_prepare_exec())
		counter_report();
	return exec_real(call, envp);
}
