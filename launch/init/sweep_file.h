// The text of the sweep file that `init` writes.
#pragma once

#include "base/buffer.h"
#include "init/project.h"

/** @name is the file's own, for its first line. */
void sweep_file_write(const char *name, const struct project *project,
		      const struct toolchains *toolchains, struct buffer *out);

/** Whether the project uses MPI, and the PATH has a wrapper for one of its languages. */
bool project_has_mpi(const struct project *project);
