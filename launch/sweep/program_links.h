// Making a build's programs easy to name in `run`, wherever its build system puts them.
#pragma once

#include "base/error.h"

#include <stdint.h>

/**
 * Link each program that has been written below @build_dir since the file time @start_ns into that
 * folder, and the largest also as `program`. A name that is taken is left alone.
 */
struct error *program_links_make(const char *build_dir, uint64_t start_ns);
