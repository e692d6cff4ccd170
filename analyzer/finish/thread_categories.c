#include "finish/thread_categories.h"

static void move_to_system(double of[CATEGORIES], double share)
{
	of[CATEGORY_SYSTEM] += share * of[CATEGORY_APPLICATION];
	of[CATEGORY_APPLICATION] *= 1 - share;
}

static void take_faults_from_application(const struct thread_categories *sums,
					 struct category_shares *shares)
{
	move_to_system(shares->of[OWN_KERNEL], 1);
	// Libraries may account for all of their time; the rest can only be the program's.
	double left_ns = sums->hidden_kernel_ns, own_ns = sums->flat_ns[CATEGORY_APPLICATION];
	for (int own = 0; own < CATEGORIES; own++)
		left_ns -= own == CATEGORY_APPLICATION ? 0 : sums->flat_ns[own];
	if (left_ns > 0 && own_ns > 0)
		move_to_system(shares->of[CATEGORY_APPLICATION],
			       left_ns < own_ns ? left_ns / own_ns : 1);
}

struct category_shares thread_categories_shares(const struct thread_categories *sums)
{
	struct category_shares shares = {0};
	double leaf_ns[CATEGORIES] = {0}, all_paths_ns = 0, all_ns = sums->kernel_ns;
	for (int own = 0; own < CATEGORIES; own++) {
		for (int category = 0; category < CATEGORIES; category++)
			leaf_ns[own] += sums->path_ns[own][category];
		all_paths_ns += leaf_ns[own];
		all_ns += sums->flat_ns[own];
		shares.of[own][own] = 1;
		for (int category = 0; category < CATEGORIES && leaf_ns[own] > 0; category++)
			shares.of[own][category] = sums->path_ns[own][category] / leaf_ns[own];
	}
	// Paths charge the kernel's time to its callers, which so have more than their flat time.
	double excess_ns[CATEGORIES] = {0}, all_excess_ns = 0;
	for (int own = 0; own < CATEGORIES && all_paths_ns > 0; own++) {
		double more_ns = leaf_ns[own] * (all_ns / all_paths_ns) - sums->flat_ns[own];
		all_excess_ns += excess_ns[own] = more_ns > 0 ? more_ns : 0;
	}
	if (!(all_excess_ns > 0))
		shares.of[OWN_KERNEL][CATEGORY_SYSTEM] = 1;
	for (int own = 0; own < CATEGORIES; own++)
		for (int category = 0; category < CATEGORIES && excess_ns[own] > 0; category++)
			shares.of[OWN_KERNEL][category] +=
				shares.of[own][category] * (excess_ns[own] / all_excess_ns);
	if (sums->has_faults)
		take_faults_from_application(sums, &shares);
	return shares;
}

void thread_categories_divide(const struct thread_categories *sums, double category_ns[CATEGORIES])
{
	struct category_shares shares = thread_categories_shares(sums);
	for (int category = 0; category < CATEGORIES; category++) {
		category_ns[category] = sums->kernel_ns * shares.of[OWN_KERNEL][category];
		for (int own = 0; own < CATEGORIES; own++)
			category_ns[category] += sums->flat_ns[own] * shares.of[own][category];
	}
}
