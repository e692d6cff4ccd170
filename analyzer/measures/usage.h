// What the kernel counted for a variant's processes.
#pragma once

#include "compare/variants/variant.h"

/** The peak is the largest over the runs, and the rest are means. Each is NAN if a run lacks it. */
struct usage {
	double peak_memory_bytes;
	double page_faults;
	double repeated_faults;
	double system_s; // of CPU time
};

struct usage usage_of(const variant_list *variants, uint32_t variant);
