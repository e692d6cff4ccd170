// Ways out of a program image that run no exit handlers, and ways to start another program.

#include "collector.h"
#include "dynamic.h"
#include "interpose/exec.h"
#include "interpose/signal_actions.h"
#include "job.h"
#include "sigsafe/process.h"
#include "sigsafe/samplers.h"
#include "sigsafe/text.h"
#include "unrecorded.h"

#include <link.h>

// The copy of the environment is on the stack, which may be small.
#define MAX_COPIED_VARIABLES 1000
#define MAX_PRELOAD_LENGTH 4096

#define PRELOAD_VARIABLE "LD_PRELOAD"

EXPORT void _exit(int status)
{
	collector_exit(status);
	REAL(_exit)(status);
	__builtin_unreachable();
}

EXPORT void _Exit(int status)
{
	_exit(status);
}

/** The parent leaves from within libc, where the call of _exit() does not reach our wrapper. */
EXPORT int daemon(int keeps_folder, int keeps_streams)
{
	samplers_prepare_to_end(RAW_END_EXIT);
	return REAL(daemon)(keeps_folder, keeps_streams);
}

static size_t count_variables(char *const envp[])
{
	size_t count = 0;
	while (envp && envp[count])
		count++;
	return count;
}

/** Call with the @changed_count entries of @changed in place of their namesakes in @envp. */
static int call_with(const struct exec_call *call, char *const envp[], char *const changed[],
		     size_t changed_count)
{
	size_t count = count_variables(envp);
	if (!changed_count || count > MAX_COPIED_VARIABLES)
		return exec_real(call, envp);

	char *copy[count + changed_count + 1];
	memcpy(copy, envp, count * sizeof *copy);
	for (size_t i = 0; i < changed_count; i++) {
		size_t name_size = 1, at = 0;
		while (changed[i][name_size - 1] != '=')
			name_size++;
		while (at < count && strncmp(copy[at], changed[i], name_size) != 0)
			at++;
		copy[at] = changed[i];
		count += at == count;
	}
	copy[count] = NULL;
	return exec_real(call, copy);
}

/** The CPU clock runs on across exec(). This entry tells the next image where its time begins. */
static void add_clocks(struct text *entry)
{
	text_add(entry, INHERITED_VARIABLE "=");
	text_add_number(entry, (uint64_t)SYS(getpid), 10, 0);
	text_add(entry, ":");
	text_add_number(entry, sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID), 10, 0);
	text_add(entry, ":");
	text_add_number(entry, sys_clock_ns(CLOCK_THREAD_CPUTIME_ID), 10, 0);
}

/**
 * Start a program. If the job has set LD_PRELOAD to libraries of its own, ours is added again. An
 * empty or absent LD_PRELOAD is how a job keeps tools out, so that is only noted.
 */
static int start_program(const struct exec_call *call, char *const envp[], bool passes_clocks)
{
	if (!process.pid && !collector_is_passing_through())
		return exec_real(call, envp);
	const char *own = dynamic_own_library()->l_name;
	const char *preload = environment_get(envp, PRELOAD_VARIABLE);
	bool has_variables = environment_get(envp, SETTINGS_VARIABLE) && preload && *preload;
	bool lacks_collector = has_variables && !strstr(preload, "libcrossprof");
	size_t length = lacks_collector ? strlen(preload) + strlen(own) : 0;
	if (length > MAX_PRELOAD_LENGTH || (length && count_variables(envp) > MAX_COPIED_VARIABLES))
		has_variables = false;

	bool searches = call->function == REAL_execvpe || call->function == REAL_posix_spawnp;
	if ((call->fd < 0 && call->path && unrecorded_check(call->path, searches, has_variables)) ||
	    !has_variables)
		length = 0;

	char clocks[sizeof INHERITED_VARIABLE + 64],
		libraries[sizeof PRELOAD_VARIABLE + length + 2];
	char *changed[2];
	size_t count = 0;
	if (passes_clocks && environment_get(envp, SETTINGS_VARIABLE)) {
		struct text entry = text_begin(changed[count++] = clocks, sizeof clocks);
		add_clocks(&entry);
	}
	if (length) {
		struct text entry = text_begin(changed[count++] = libraries, sizeof libraries);
		text_add(&entry, PRELOAD_VARIABLE "=");
		text_add(&entry, preload);
		text_add(&entry, ":");
		text_add(&entry, own);
	}
	return call_with(call, envp, changed, count);
}

#define DEFINE_SPAWN(name)                                                                         \
	EXPORT int name(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions, \
			const posix_spawnattr_t *attributes, char *const argv[],                   \
			char *const envp[])                                                        \
	{                                                                                          \
		struct exec_call call = {.function = REAL_##name,                                  \
					 .fd = -1,                                                 \
					 .path = path,                                             \
					 .argv = argv,                                             \
					 .child = child,                                           \
					 .actions = actions,                                       \
					 .attributes = attributes};                                \
		return start_program(&call, envp, false);                                          \
	}

DEFINE_SPAWN(posix_spawn)
DEFINE_SPAWN(posix_spawnp)

int exec_intercept(const struct exec_call *call, char *const envp[])
{
	// An image that wrote no file leaves its time for the next to count.
	bool accounted = samplers_prepare_to_end(RAW_END_EXEC) || collector_is_passing_through();
	signal_actions_before_exec();
	int result = start_program(call, envp, accounted);
	int saved_errno = errno;
	signal_actions_after_failed_exec();
	errno = saved_errno;
	return result;
}
