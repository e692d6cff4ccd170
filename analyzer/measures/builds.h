// The compilers and flags that made a run's program.
#pragma once

#include "names/producer.h"
#include "profile/profile.h"

/** The build of the files that hold the application's time, in whichever module. Call build_fini().
 */
struct build build_of(const struct profile *profile);

bool build_has_flag(const struct build *build, const char *flag);
