// The processes on this host that a job has left running, such as a daemon, or a shell in the
// background that has yet to start its program. They are known by a mark in their environment.
#pragma once

#include "raw/run.h"

/** List those that have an entry that starts with @mark. Any that are just ending are waited for.
 */
void leftovers_list(const char *mark, leftover_list *leftovers);

/** Names the processes that leftovers_list() can see from here. The caller frees it. */
char *leftovers_scope(void);

/** Whether @manifest has leftovers, and they and all that they started are known to have ended. */
bool leftovers_are_gone(const struct manifest *manifest);
