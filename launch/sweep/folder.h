// Taking a folder for a sweep, and keeping other sweeps out of it. stored_sweep/layout.h has the
// names in it.
#pragma once

#include "base/error.h"

/** Refuse @path unless it is absent, empty or a sweep's that we can read. This changes nothing. */
struct error *folder_check(const char *path);

/** Make @path if need be, and keep other sweeps out for as long as *@lock is open. */
struct error *folder_claim(const char *path, int *lock);

/** Rename @from to @to, after removing what is at @to. */
struct error *folder_replace(const char *from, const char *to);
