// Loading whatever a command line names as a variant.
#pragma once

#include "compare/variants/variant.h"

/**
 * Add what @argument, [NAME=]PATH, names. A run is finished first if it needs that. The variants
 * of a table or a sweep keep their own names; with a NAME, several become NAME/OWN.
 */
struct error *variants_add(variant_list *variants, const char *argument);
