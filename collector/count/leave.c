// The ways in which a program ends without being killed. Each reports the counts first.

#include "count/counter.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef int exec_function(const char *, char *const[], char *const[]);

static void finish(int status, void *argument)
{
	int saved_errno = errno;
	if (pool_leave()) {
		install_new_modules(true);
		counter_report();
	}
	errno = saved_errno;
}

void leave_init(void)
{
	// This comes before the loader's own handler, which runs the destructors, and so runs after
	// it.
	on_exit(finish, NULL);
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

static void prepare_exec(void)
{
	if (plan && pool_prepare_exec())
		counter_report();
}

EXPORTED int execve(const char *path, char *const argv[], char *const environment[])
{
	prepare_exec();
	return (int)syscall(SYS_execve, path, argv, environment);
}

EXPORTED int execvpe(const char *file, char *const argv[], char *const environment[])
{
	prepare_exec();
	return ORIGINAL(execvpe)(file, argv, environment);
}

EXPORTED int execv(const char *path, char *const argv[])
{
	return execve(path, argv, environ);
}

EXPORTED int execvp(const char *file, char *const argv[])
{
	return execvpe(file, argv, environ);
}

static int exec_list(exec_function *exec, const char *file, const char *first, va_list rest,
		     bool has_environment)
{
	va_list counting;
	va_copy(counting, rest);
	size_t count = 1;
	for (const char *word = first; word; word = va_arg(counting, const char *))
		count++;
	va_end(counting);
	char *argv[count];
	for (size_t i = 0; i < count; i++)
		argv[i] = i ? va_arg(rest, char *) : (char *)first;
	return exec(file, argv, has_environment ? va_arg(rest, char **) : environ);
}

#define DEFINE_LIST_FORM(name, exec, has_environment)                                              \
	EXPORTED int name(const char *file, const char *first, ...)                                \
	{                                                                                          \
		va_list rest;                                                                      \
		va_start(rest, first);                                                             \
		int result = exec_list(exec, file, first, rest, has_environment);                  \
		va_end(rest);                                                                      \
		return result;                                                                     \
	}

DEFINE_LIST_FORM(execl, execve, false)
DEFINE_LIST_FORM(execle, execve, true)
DEFINE_LIST_FORM(execlp, execvpe, false)
