// Joining the comparison to the finishing of raw runs, which it does not know itself.
#pragma once

#include "compare/variants/variant.h"
#include "finish/finish.h"
#include "raw/run.h"

/** An empty list, which finishes the runs that are added to it if they need that. */
static inline variant_list variant_list_new(void)
{
	return (variant_list){.has_raw = run_has_raw, .finish_if_needed = finish_if_needed};
}
