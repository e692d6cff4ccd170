// A small sweep in the search's folder, of just the variants that one step of the search needs.
//
// The folder holds every candidate's builds and repeats, as it would a sweep's. So what an earlier
// command has done is found there, and what was made from other sources is redone.
#pragma once

#include "sweep/runner.h"
#include "tune/recipe.h"

struct trial {
	struct plan plan; // It borrows from the user's plan, and from the cookbook.
	struct sweep_state state;
	struct runner runner;
};

void trial_init(struct trial *trial, const struct plan *plan);
void trial_fini(struct trial *trial);

/** Add a variant called @name. Answers are compared with that of the first. */
uint32_t trial_add(struct trial *trial, const struct recipe *recipe, const char *name);

/** Read what @folder has of the variants. Signals must be held. */
struct error *trial_open(struct trial *trial, const char *folder);

/** Repeat @number of @variant, or NULL if that is not done. */
const struct repeat *trial_repeat(const struct trial *trial, uint32_t variant, uint32_t number);

/** A run that a round is to have. */
struct entry {
	uint32_t variant;
	uint32_t number;
};

typedef ARRAY(struct entry) entry_list;

/** Whether the run of @entry is still to be made. */
bool trial_lacks(const struct trial *trial, struct entry entry);

/** Make the runs of @entries that are missing, in one round, and judge all the answers. */
struct error *trial_run(struct trial *trial, const entry_list *entries);

/** Make the missing builds, @jobs at a time. Only their logs tell why those that fail do so. */
struct error *trial_build(struct trial *trial, uint32_t jobs);

/** An error if a signal has asked the search to stop. */
struct error *trial_check_stop(void);
