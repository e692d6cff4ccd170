#include "interpose/exec.h"

#include <stdarg.h>

int exec_real(const struct exec_call *call, char *const envp[])
{
	if (call->function == REAL_posix_spawn || call->function == REAL_posix_spawnp)
		return ((__typeof__(posix_spawn) *)real_address(call->function))(
			call->child, call->path, call->actions, call->attributes, call->argv, envp);
	if (call->function == REAL_execve)
		return REAL(execve)(call->path, call->argv, envp);
	if (call->function == REAL_execvpe)
		return REAL(execvpe)(call->path, call->argv, envp);
	if (call->function == REAL_fexecve)
		return REAL(fexecve)(call->fd, call->argv, envp);
	return REAL(execveat)(call->fd, call->path, call->argv, envp, call->flags);
}

static int exec(enum real_function function, int fd, const char *path, char *const argv[],
		char *const envp[], int flags)
{
	struct exec_call call = {
		.function = function, .fd = fd, .path = path, .argv = argv, .flags = flags};
	return exec_intercept(&call, envp);
}

EXPORT int execve(const char *path, char *const argv[], char *const envp[])
{
	return exec(REAL_execve, -1, path, argv, envp, 0);
}

EXPORT int execvpe(const char *file, char *const argv[], char *const envp[])
{
	return exec(REAL_execvpe, -1, file, argv, envp, 0);
}

EXPORT int fexecve(int fd, char *const argv[], char *const envp[])
{
	return exec(REAL_fexecve, fd, NULL, argv, envp, 0);
}

EXPORT int execveat(int folder, const char *path, char *const argv[], char *const envp[], int flags)
{
	return exec(REAL_execveat, folder, path, argv, envp, flags);
}

EXPORT int execv(const char *path, char *const argv[])
{
	return exec(REAL_execve, -1, path, argv, environ, 0);
}

EXPORT int execvp(const char *file, char *const argv[])
{
	return exec(REAL_execvpe, -1, file, argv, environ, 0);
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
	return exec(function, -1, path, argv, envp, 0);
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
