// What a job has left running on this host; see raw/leftovers.h.
#pragma once

#include "raw/run.h"

/** List the processes that still have the job's @settings in their environment. */
void leftovers_find(const char *settings, leftover_list *leftovers);

/** Put those into @manifest, with all that is needed to look for them again. */
void leftovers_note(const char *settings, struct manifest *manifest);
