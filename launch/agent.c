#include "agent.h"

#include "sampling.h"

#include <unistd.h>

struct error *agent_find(char **path)
{
	*path = installed_path("bin/crossprof-exec");
	struct error *error = NULL;
	if (access(*path, X_OK) < 0)
		error = error_from_errno("cannot run %s, through which Open MPI starts the ranks",
					 *path);
	else if (strpbrk(*path, "\"'`\\"))
		error = error_new("Open MPI would pass %s through a remote shell, quotes and all",
				  *path);
	return error ? error_advise(error,
				    "Install crossprof again at a plain path, or add --no-agent.")
		     : NULL;
}

void agent_export(const char *path, const char *settings)
{
	static const char *const variables[] = {
		"OMPI_MCA_orte_fork_agent",      // Open MPI 4
		"PRTE_MCA_odls_base_exec_agent", // Open MPI 5
	};
	for (size_t i = 0; i < COUNT_OF(variables); i++) {
		const char *users = getenv(variables[i]);
		bool chained = users && *users;
		AUTO_FREE char *agent = xformat("%s --settings=%s --%s%s", path, settings,
						chained ? " " : "", chained ? users : "");
		setenv(variables[i], agent, true);
	}
}
