// Builds that share a source tree overwrite each other's optimisation records, so a sweep copies
// them.
#pragma once

#include "base/error.h"
#include "code/remarks/search.h"

/** List the records in @folder, where the build @script runs, and in the folders that it names. */
void opt_records_list(struct opt_record_search *found, const char *folder, const char *script);

/** Copy those records of @now that were not in @before to @target, with their times. */
struct error *opt_records_keep(const struct opt_record_search *before,
			       const struct opt_record_search *now, const char *target);
