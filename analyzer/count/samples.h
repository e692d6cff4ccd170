// What the samples of a counting run say of one function.
#pragma once

#include "count/results.h"
#include "count/solve.h"

struct function_samples {
	double all;
	double added;    // the samples in counting code, or in the jumps into and out of the copy
	bool has_faults; // A signal handler left its copy, and did not return there.
};

struct function_samples samples_of_function(const struct counting *counting,
					    const struct count_results *results,
					    const struct counted_function *function);

/** The samples in original code that @counts say never ran. Any shows that a count is too low. */
double samples_astray(const struct counting *counting, const struct count_results *results,
		      const struct counted_function *function,
		      const struct function_counts *counts);
