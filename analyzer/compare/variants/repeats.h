// Folders of runs:
//
//	FOLDER/ANY/            a run: one repeat
//	FOLDER/ANY/repeat.json from `sweep`: its round, its variables and how it was built
//	FOLDER/variant.json    from `sweep`: each repeat's metric, and whether the answer was wrong
//	FOLDER/sweep.json      instead of both: the names of subfolders that are such folders
#pragma once

#include "compare/variants/variant.h"

/** Whether @path is no run itself, but has runs in it or is a sweep's. */
bool folder_holds_repeats(const variant_list *variants, const char *path);

/** Add its variant, or a sweep's several. @name may be NULL. */
struct error *repeats_add(variant_list *variants, const char *name, const char *path);

/** Whether the existing file at @path is one of those in which a sweep keeps its results. */
bool file_belongs_to_sweep(const char *path);

/** Whether the folder @path is one run, raw or finished. */
bool folder_is_run(const variant_list *variants, const char *path);
