// Handing a launcher over to crossprof-exec; see include/launcher_hook.h. Every library that a job
// preloads has this file.

#include "launcher_hook.h"

#include "job.h"
#include "sigsafe/sys.h"

#include <limits.h>
#include <sys/auxv.h>

#define PRELOAD_VARIABLE "LD_PRELOAD"
_Static_assert(sizeof PRELOAD_VARIABLE == sizeof HOOK_PRELOAD_VARIABLE, "it is renamed in place");

// The words are copied on the stack.
#define MAX_WORDS 20000

static bool is_launcher(const char *executable, int argc, char **argv)
{
	const char *slash = strrchr(executable, '/');
	const char *name = name_without_ompi_prefix(slash ? slash + 1 : executable);
	// Open MPI 4's daemon is the launcher of a program that calls MPI_Comm_spawn without one.
	if (strcmp(name, "orted") == 0)
		return argc > 1 && strcmp(argv[1], "--hnp") == 0;
	static const char *const names[] = {"orterun", "prte",          "prterun", "prun",
					    "mpirun",  "mpiexec.hydra", "mpiexec", "srun"};
	for (size_t i = 0; i < sizeof names / sizeof *names; i++)
		if (strcmp(name, names[i]) == 0)
			return true;
	return false;
}

static void rename_preload(const char *from, const char *to)
{
	size_t length = strlen(from);
	for (char *value; (value = (char *)environment_get(environ, from));)
		memcpy(value - 1 - length, to, length);
}

/** glibc gives a constructor the arguments of main(). */
__attribute__((constructor)) static void hand_launcher_over(int argc, char **argv)
{
	const char *agent = environment_get(environ, HOOK_AGENT_VARIABLE);
	char *done = (char *)environment_get(environ, HOOK_DONE_VARIABLE);
	if (done && *done == '1') {
		*done = '0';
		return;
	}
	if (!agent || argc < 1 || argc > MAX_WORDS)
		return;
	char executable[PATH_MAX];
	long length =
		SYS(readlinkat, AT_FDCWD, "/proc/self/exe", executable, sizeof executable - 1);
	executable[length > 0 ? length : 0] = '\0';
	if (!is_launcher(executable, argc, argv))
		return;

	const char *first[] = {agent, HOOK_OPTION, executable, (const char *)getauxval(AT_EXECFN)};
	const size_t added = sizeof first / sizeof *first;
	const char *words[added + (size_t)argc + 1];
	memcpy(words, first, sizeof first);
	memcpy(words + added, argv, ((size_t)argc + 1) * sizeof *argv);
	rename_preload(PRELOAD_VARIABLE, HOOK_PRELOAD_VARIABLE);
	SYS(execve, agent, words, environ);
	// This host lacks crossprof-exec, so the launcher runs as it is.
	rename_preload(HOOK_PRELOAD_VARIABLE, PRELOAD_VARIABLE);
}
