// Open MPI passes no variable to ranks on other hosts, but will start each rank through an agent.
// Ours is crossprof-exec, and it hands over to any agent that the user has set.
#pragma once

#include "base/error.h"
#include "job/mca.h"

/** Find crossprof-exec, and check that Open MPI can be told its path. */
struct error *agent_find(char **path);

/**
 * Put the agent at @path before the user's, in this process's environment and in the words @argv
 * of the launcher at @executable. If the user's cannot be known, ours stays out.
 */
void agent_install(const char *path, const char *settings, enum open_mpi version,
		   const char *executable, char **argv);

/** The settings that crossprof-exec was given as @word, for the caller to free. */
char *agent_settings(const char *word);
