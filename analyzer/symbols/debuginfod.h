// libdwfl asks the servers in DEBUGINFOD_URLS for each debug file that it lacks. Some distributions
// set that variable for everyone, and on a cluster without a way out each request waits for
// minutes. So all requests together get a few seconds, unless the user has set a limit of their
// own.
#pragma once

#include "base/warning.h"

#include <elfutils/libdwfl.h>

/** This environment variable lists extra folders of separate debug files, with colons between. */
#define DEBUG_PATH_VARIABLE "CROSSPROF_DEBUG_PATH"
#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

/** This is dwfl_standard_find_debuginfo(), within that limit. Only one thread may call it. */
int debuginfod_find(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
		    const char *file, const char *link, GElf_Word checksum, char **found);

/** Warn if some file has gone without an answer since the last call. */
void debuginfod_warn(warning_list *warnings);
