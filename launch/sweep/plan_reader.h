// From a sweep file to a plan: every key at the top of the file, its default, and its errors.
#pragma once

#include "sweep/plan.h"
#include "sweep/record_options.h"

/** Read the file at @path. Call plan_fini() whatever the result. */
struct error *plan_read(struct plan *plan, const char *path, record_checker *check_record);
