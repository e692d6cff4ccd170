// Seeing that rivals come from the same sources and inputs, even if those are edited while the
// sweep is under way.
#pragma once

#include "sweep/runner.h"

/** Make the builds that are missing, and again those whose sources changed in the meantime. */
struct error *up_to_date_build(struct runner *runner);

/** Call @run, and again if inputs changed in the meantime, with the earlier repeats set aside. */
struct error *up_to_date_run(struct runner *runner, struct error *(*run)(struct runner *runner));
