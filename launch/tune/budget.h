// The time that a search has, and what its steps have taken so far.
#pragma once

#include "stored_sweep/contents.h"

struct budget {
	double start_s;                 // of this command, by clock_s()
	double length_s;                // INFINITY if there is no limit
	struct stored_spending earlier; // by the commands that this one resumes
	double build_s; // A build takes about this long, however many others are made beside it.
	double baseline_run_s; // with its `check`
	double runs_s;         // The time of `runs` runs is summed here.
	uint32_t runs;
	uint32_t jobs;      // This many builds are made at once.
	uint32_t last_runs; // These come after the race, apart from the confirming rounds.
};

double budget_left_s(const struct budget *budget);
double budget_run_s(const struct budget *budget);

/** The time that so many @builds and @runs are expected to take. */
double budget_cost_s(const struct budget *budget, uint32_t builds, uint32_t runs);

/** The runs that are set aside for the end of the search. */
uint32_t budget_reserved_runs(const struct budget *budget);

/** Whether there is time for @builds and @runs, and for the reserved runs. */
bool budget_affords(const struct budget *budget, uint32_t builds, uint32_t runs);

/** What all the commands in the search's folder have spent. */
struct stored_spending budget_spending(const struct budget *budget);
