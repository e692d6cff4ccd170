// A build's private copy of the project, in which its commands and runs start.
//
// A file's copy is at its own real path below a folder in $BUILD_DIR, so relative paths keep their
// meaning. What scripts and Makefiles name by `..` is copied too, and other folders beside the
// project are links. Nothing in a copy counts as built: objects are left out, and programs and
// libraries are dated before any source. Generated Makefiles get the copy's path for the project's.
#pragma once

#include "base/error.h"
#include "base/memory.h"

/** This folder in $BUILD_DIR stands for the root of the file system. */
#define PROJECT_COPY "crossprof-copy"

/** Copy the real @folders, and what the shell commands in @scripts name from the first. */
struct error *project_copy_make(const char *build_dir, const string_list *folders,
				const char *scripts);

/**
 * Bring over what was edited, added or removed since, such as a run's input. Products do not come,
 * and what the build or its runs wrote in the copy stays.
 */
struct error *project_copy_refresh(const char *build_dir);

/** The file time at which the copy was last brought up to date; 0 if there is no copy. */
uint64_t project_copy_time_ns(const char *build_dir);

/** The part of @path that names its original, or NULL if it is not in the copy. */
const char *project_copy_original(const char *build_dir, const char *path);

/** Whether @path is something that a compiler, a linker or an archiver wrote. */
bool file_is_build_product(const char *path);
