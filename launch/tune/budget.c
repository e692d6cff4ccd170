#include "tune/budget.h"

#include "base/system.h"
#include "tune/race.h"

#include <math.h>

// Steps vary in length, so they are planned with this factor.
#define CAUTION 1.15

// A gain that is not confirmed is worth nothing, so confirming may have this share of the time.
#define CONFIRMING_SHARE 0.3

// Where the time is short, this many rounds can still confirm a large gain.
#define LEAST_RESERVED_ROUNDS 3

double budget_left_s(const struct budget *budget)
{
	return budget->start_s + budget->length_s - clock_s();
}

double budget_run_s(const struct budget *budget)
{
	return budget->runs ? budget->runs_s / budget->runs : 0;
}

double budget_cost_s(const struct budget *budget, uint32_t builds, uint32_t runs)
{
	return CAUTION * (ceil((double)builds / budget->jobs) * budget->build_s +
			  runs * budget_run_s(budget));
}

uint32_t budget_reserved_runs(const struct budget *budget)
{
	double rounds = CONFIRMING_SHARE * budget->length_s / budget_cost_s(budget, 0, 2);
	return budget->last_runs +
	       2 * (uint32_t)fmax(fmin(rounds, MOST_CONFIRMING_ROUNDS), LEAST_RESERVED_ROUNDS);
}

bool budget_affords(const struct budget *budget, uint32_t builds, uint32_t runs)
{
	return budget_cost_s(budget, builds, runs + budget_reserved_runs(budget)) <=
	       budget_left_s(budget);
}

struct stored_spending budget_spending(const struct budget *budget)
{
	return (struct stored_spending){.elapsed_s = budget->earlier.elapsed_s + clock_s() -
						     budget->start_s,
					.build_s = budget->build_s,
					.run_s = budget->baseline_run_s};
}
