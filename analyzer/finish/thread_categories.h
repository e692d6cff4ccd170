// One thread's time by category.
//
// Only a path tells for whom a library works, but paths are few, and can fall into step with a
// program (see rhythm.h). So the flat samples say how much time each kind of code has, and the
// paths that end in that kind of code say how to divide it.
#pragma once

#include "base/kinds.h"

#include <stdbool.h>

/** Zeroed, it is empty. An "own" category is that of the code itself, whoever called it. */
struct thread_categories {
	double flat_ns[CATEGORIES]; // in user mode, by own category
	double kernel_ns;
	double path_ns[CATEGORIES]
		      [CATEGORIES]; // by the own category of the leaf, then by the path's

	// The program's own code enters the kernel by page faults. Where those were counted, that
	// time is the system's.
	bool has_faults;
	double hidden_kernel_ns; // the part of flat_ns that the timer engine charged to callers
};

/** In category_shares, the kernel follows the own categories. */
#define OWN_KERNEL CATEGORIES

/** For each kind of code, the share of its time that goes to each of the paths' categories. */
struct category_shares {
	double of[OWN_KERNEL + 1][CATEGORIES];
};

struct category_shares thread_categories_shares(const struct thread_categories *sums);

/** Divide the flat and kernel time among the paths' categories, into @category_ns. */
void thread_categories_divide(const struct thread_categories *sums, double category_ns[CATEGORIES]);
