// Reading the JSON files of a sweep's folder, of any version up to ours.
//
// Each function fills a struct that the caller must finish, whatever the result. A file that is
// absent is no error, and leaves the struct empty. A file of a newer version is always an error.
#pragma once

#include "base/error.h"
#include "stored_sweep/contents.h"

// A damaged sweep.json or variant.json is an error, since a ranking would be wrong without it.
struct error *stored_sweep_read(const char *root, struct stored_sweep *sweep);
struct error *stored_variant_read(const char *folder, struct stored_variant *variant);

// A damaged file of a repeat or a build reads as absent, so a sweep that resumes redoes that work.
struct error *stored_repeat_read(const char *folder, struct stored_repeat *repeat);
struct error *stored_build_read(const char *root, const char *name, struct stored_build *build);
struct error *stored_spending_read(const char *root, struct stored_spending *spending);

/** Refuse a folder that a newer crossprof has written to. A damaged sweep.json passes. */
struct error *stored_sweep_check_version(const char *root);

/** Whether the folder @root has a sweep's list of variants. */
bool stored_sweep_exists(const char *root);

/** Whether the existing file at @path is one of those in which a sweep keeps its results. */
bool file_belongs_to_sweep(const char *path);
