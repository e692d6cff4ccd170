// Keeping the user's binaries in the run, so that rebuilding them costs no names. Each is kept
// once, under its build id or else SIZE-MODIFIED_NS. Call everything with the I/O lock held.
#pragma once

#include "sigsafe/module.h"

/** Note the size and modification time of @path, for a file without a build id. */
void keep_identify(const char *path, struct module_identity *identity);

/** Link the executable or a library of the user's own. Where that fails, set wants_copy. */
void keep_by_link(struct module *module);

/**
 * Copy @module if it has wants_copy set. This is slow, so it is done only at the start and the end
 * of the process.
 */
void keep_by_copy(struct module *module);

/** Copy a library that the host which finishes the run may lack, or have in another version. */
void keep_for_elsewhere(struct module *module);

/** Copy @original to @path, unless some process has begun to. */
void keep_file(const char *original, const char *path);
