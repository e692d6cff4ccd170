// The least time that some floating-point arithmetic can take, by the peaks that were measured.
#pragma once

#include "count/arch/machine.h"

/** The CPU time that each kind of unit needs. Zeroed, it is that of no arithmetic. */
struct peak_times {
	double any_s;
	double multiply_s;
	double divide_s;
};

void peak_times_add(struct peak_times *times, const struct count_roofs *roofs, const struct op *op,
		    uint64_t runs);

/** The units work side by side, so the busiest sets the time. */
uint64_t peak_times_least_ns(const struct peak_times *times);
