// The search's decisions: what to try next, what to drop, and which candidate to confirm.
//
// The favourite is the combination that the model expects to be fastest. At first, each round runs
// it beside a few candidates that add one untried start or tweak, so that a failure or a wrong
// answer has one suspect. Then each round runs it beside those rivals that could still beat it,
// which include the favourite less one tweak. What is clearly behind never runs again.
//
// The decisions depend only on the readings and the time. So a search that is given its stored
// readings again takes the same steps, and that is how it resumes.
#pragma once

#include "tune/model.h"

// With the confirming runs, this comes to under half of a grid of 30 builds with three runs each.
#define USUAL_RACE_RUNS 31

#define LEAST_CONFIRMING_ROUNDS 4
#define MOST_CONFIRMING_ROUNDS 10

struct race {
	struct field *field;
	struct workbench *bench;
	struct model model;
	tweak_set tried;
	tweak_set proven;          // These have been part of a right candidate.
	tweak_set barred;          // No winner may have these.
	exception_list exceptions; // Each new candidate gets these.
	uint32_t mended; // the result of a bisection, until it has run beside others; or NONE
	uint32_t starts_tried;
	uint32_t most_runs;
	bool is_cut_short; // The time did not allow all that it would have done.
};

/** The candidate BASELINE of @field has run, and was right. */
void race_init(struct race *race, struct field *field, struct workbench *bench);
void race_fini(struct race *race);

struct error *race_run(struct race *race);

/** The runs that the race may still make. */
uint32_t race_runs_left(const struct race *race);

/** The right candidate that is worth confirming, or BASELINE if none seems faster. */
uint32_t race_winner(struct race *race);

/** Take it that @winner is wrong after all, and with it its riskiest tweak. */
void race_reject(struct race *race, uint32_t winner);

/** The cost that is expected of @candidate. Only the difference between two has a meaning. */
double race_cost(struct race *race, const struct candidate *candidate);

/** How many fresh rounds should be enough to show that @winner is faster, if it is. */
uint32_t race_rounds_to_confirm(struct race *race, uint32_t winner);
