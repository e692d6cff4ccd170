// The workbench of a real search: it builds and runs candidates as the variants of small sweeps.
#pragma once

#include "tune/budget.h"
#include "tune/race.h"
#include "tune/trial.h"

/** What the lab knows of a candidate, beyond the field. */
struct candidate_notes {
	uint64_t identity; // of its code and of the variables of its run; 0 if that is not known
	const char *fault; // how it failed or was wrong, or NULL
};

struct lab {
	struct workbench bench; // This comes first, so that its functions can find the lab.
	const char *folder;
	struct cookbook cookbook;
	struct program program;
	struct field field;
	struct race race;
	struct budget budget;
	ARRAY(struct candidate_notes) notes; // by candidate
	struct interner builds;              // the names of those that were made
	uint32_t race_runs;
	uint32_t other_runs;
	uint32_t steps_begun;
	double first_metric;
};

/** Run the baseline of @plan in @folder, and choose the tweaks. Call lab_fini() in any case. */
struct error *lab_init(struct lab *lab, const struct plan *plan, const char *folder,
		       struct budget budget);
void lab_fini(struct lab *lab);

void lab_recipe(struct lab *lab, uint32_t candidate, struct recipe *recipe);
struct candidate_notes *lab_notes(struct lab *lab, uint32_t candidate);

/** The name of the variant, and so of the folder, in which a search runs @recipe. */
const char *lab_variant_name(struct lab *lab, const struct recipe *recipe);

/** Make the builds of the open @trial, and show the progress. @what is being built. */
struct error *lab_build(struct lab *lab, struct trial *trial, const char *what);

/** Run @entries of the open @trial, and show the progress. */
struct error *lab_run(struct lab *lab, struct trial *trial, const entry_list *entries);

/** How @variant of @trial failed or was wrong, or NULL. *@state tells which. */
const char *lab_fault(struct lab *lab, const struct trial *trial, uint32_t variant,
		      enum candidate_state *state);

/** The time limit of a candidate's run, after which it is taken to hang. */
double lab_time_limit_s(const struct lab *lab);

struct error *lab_save_spending(const struct lab *lab);
