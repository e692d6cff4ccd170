// Ways out of a program image that run no exit handlers: _exit() and the exec family.

#include "collector.h"
#include "interpose/real.h"
#include "interpose/signal_actions.h"
#include "job.h"
#include "sigsafe/process.h"
#include "sigsafe/samplers.h"
#include "sigsafe/text.h"

#include <stdarg.h>

// The copy of the environment is on the stack, which may be small.
#define MAX_COPIED_VARIABLES 1000

EXPORT void _exit(int status)
{
	samplers_end(RAW_END_EXIT, (uint32_t)status & 0xff);
	REAL(_exit)(status);
	__builtin_unreachable();
}

EXPORT void _Exit(int status)
{
	_exit(status);
}

struct exec_call {
	enum real_function function;
	int fd;
	const char *path;
	char *const *argv;
	int flags;
};

static int call_real(const struct exec_call *call, char *const envp[])
{
	if (call->function == REAL_execve)
		return REAL(execve)(call->path, call->argv, envp);
	if (call->function == REAL_execvpe)
		return REAL(execvpe)(call->path, call->argv, envp);
	if (call->function == REAL_fexecve)
		return REAL(fexecve)(call->fd, call->argv, envp);
	if (REAL(execveat))
		return REAL(execveat)(call->fd, call->path, call->argv, envp, call->flags);
	errno = (int)-SYS(execveat, call->fd, call->path, call->argv, envp, call->flags);
	return -1;
}

/** The CPU clock runs on across exec(). Tell the next image where its own time begins. */
static int call_with_clock(const struct exec_call *call, char *const envp[])
{
	size_t count = 0;
	while (envp && envp[count])
		count++;
	if (count > MAX_COPIED_VARIABLES || !environment_get(envp, SETTINGS_VARIABLE))
		return call_real(call, envp);

	char entry[sizeof INHERITED_VARIABLE + 64];
	struct text text = text_begin(entry, sizeof entry);
	text_add(&text, INHERITED_VARIABLE "=");
	text_add_number(&text, (uint64_t)SYS(getpid), 10, 0);
	text_add(&text, ":");
	text_add_number(&text, sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID), 10, 0);
	text_add(&text, ":");
	text_add_number(&text, sys_clock_ns(CLOCK_THREAD_CPUTIME_ID), 10, 0);

	char *copy[count + 2];
	size_t kept = 0;
	for (size_t i = 0; i < count; i++)
		if (strncmp(envp[i], entry, sizeof INHERITED_VARIABLE) != 0)
			copy[kept++] = envp[i];
	copy[kept++] = entry;
	copy[kept] = NULL;
	return call_real(call, copy);
}

static int exec(struct exec_call call, char *const envp[])
{
	// An image that wrote no file leaves its time for the next to count.
	bool accounted = samplers_end(RAW_END_EXEC, 0) || collector_is_passing_through();
	signal_actions_before_exec();
	int result = accounted ? call_with_clock(&call, envp) : call_real(&call, envp);
	int saved_errno = errno;
	signal_actions_after_failed_exec();
	errno = saved_errno;
	return result;
}

EXPORT int execve(const char *path, char *const argv[], char *const envp[])
{
	return exec((struct exec_call){REAL_execve, -1, path, argv, 0}, envp);
}

EXPORT int execvpe(const char *file, char *const argv[], char *const envp[])
{
	return exec((struct exec_call){REAL_execvpe, -1, file, argv, 0}, envp);
}

EXPORT int fexecve(int fd, char *const argv[], char *const envp[])
{
	return exec((struct exec_call){REAL_fexecve, fd, NULL, argv, 0}, envp);
}

EXPORT int execveat(int folder, const char *path, char *const argv[], char *const envp[], int flags)
{
	return exec((struct exec_call){REAL_execveat, folder, path, argv, flags}, envp);
}

EXPORT int execv(const char *path, char *const argv[])
{
	return exec((struct exec_call){REAL_execve, -1, path, argv, 0}, environ);
}

EXPORT int execvp(const char *file, char *const argv[])
{
	return exec((struct exec_call){REAL_execvpe, -1, file, argv, 0}, environ);
}

static int exec_list(enum real_function function, const char *path, const char *first, va_list rest,
		     bool environment_follows)
{
	va_list counting;
	va_copy(counting, rest);
	size_t count = 0;
	for (const char *word = first; word; word = va_arg(counting, const char *))
		count++;
	va_end(counting);

	char *argv[count + 1];
	argv[0] = (char *)first;
	for (size_t i = 1; i <= count; i++)
		argv[i] = va_arg(rest, char *);
	char *const *envp = environment_follows ? va_arg(rest, char *const *) : environ;
	return exec((struct exec_call){function, -1, path, argv, 0}, envp);
}

#define DEFINE_EXEC_LIST(name, function, environment_follows)                                      \
	EXPORT int name(const char *path, const char *first, ...)                                  \
	{                                                                                          \
		va_list rest;                                                                      \
		va_start(rest, first);                                                             \
		int result = exec_list(function, path, first, rest, environment_follows);          \
		va_end(rest);                                                                      \
		return result;                                                                     \
	}

DEFINE_EXEC_LIST(execl, REAL_execve, false)
DEFINE_EXEC_LIST(execle, REAL_execve, true)
DEFINE_EXEC_LIST(execlp, REAL_execvpe, false)
