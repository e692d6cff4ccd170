// Keeping what `crossprof count` stored when a run is finished again. The new profile may number
// its frames otherwise, so they are matched by their code.
#pragma once

#include "base/error.h"
#include "profile/profile.h"

/** Fill the zeroed @earlier from the profile of @run. False unless it can be read and has counts.
 */
bool carry_counts_load(const char *run, struct profile *earlier);

/** Store the counts of @earlier in the profile at @path, which was made from the same job. */
struct error *carry_counts_store(const struct profile *earlier, const char *path);
