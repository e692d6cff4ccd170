// A cache of the source files that can be read here. Debug data may name any file, and profiles are
// shared with other people, so only files that are clearly source code are read.
//
// A file is looked for at the path in the debug data, and then by each end of that path in the
// folders that the user named, the job's, the present one, and the binary's and those above it.
// Wrong lines are worse than none, so a file is taken only if it fits the debug data (see
// source_fit.h) and, unless the user named its folder, has not been touched since the build.
#pragma once

#include "base/map.h"
#include "code/source_text.h"
#include "symbols/resolver.h"

/** A zeroed cache is empty. */
struct sources {
	ARRAY(struct source) files; // empty where none was found
	struct map by_path;         // from {module, the path's number among the profile's strings}
	size_t size;
};

void sources_fini(struct sources *sources);

/** The file that @module's debug data calls @path, or NULL. It is valid until the next call. */
const struct source *sources_find(struct sources *sources, const struct resolver *resolver,
				  struct resolver_module *module, const char *path);
