// Open MPI passes no variable to ranks on other hosts, but will start each rank through an agent.
// Ours is crossprof-exec, and it hands over to any agent that the user has set.
#pragma once

#include "base/error.h"

/** crossprof-exec, if it is there and Open MPI can be told its path. */
struct error *agent_find(char **path);

void agent_export(const char *path, const char *settings);
