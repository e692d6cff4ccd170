// Choosing the processes that belong in the table, once the first pass has listed them all.
#pragma once

#include "finish/processes.h"

/** Once every file is added, select the processes and work out each host's wall time. */
void processes_select(struct processes *processes, const struct manifest *manifest);
