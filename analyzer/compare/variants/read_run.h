#pragma once

#include "compare/variants/variant.h"

/**
 * Add a run to the last variant, read from a profile.db or from a run's folder. Nothing is added on
 * failure.
 */
struct error *variant_read_run(variant_list *variants, const char *path);
