// Loading variants from folders of runs. Each run in a folder is one repeat of one variant. A
// sweep's folder has such a folder for each variant, and files that say more about the repeats;
// see stored_sweep/layout.h.
#pragma once

#include "compare/variants/variant.h"

/** Whether @path is no run itself, but has runs in it or is a sweep's. */
bool folder_holds_repeats(const variant_list *variants, const char *path);

/** Add the variant in the folder @path, or all those of a sweep. @name may be NULL. */
struct error *repeats_add(variant_list *variants, const char *name, const char *path);

/** Whether the folder @path is one run, raw or finished. */
bool folder_is_run(const variant_list *variants, const char *path);
