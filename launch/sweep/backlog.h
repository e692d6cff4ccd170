// The runs that a sweep still has to make.
//
// A variant is judged by the rounds that it shares with the baseline of its problem. So it is done
// when it has enough of those, and that baseline runs in every round that such a variant needs.
#pragma once

#include "sweep/state.h"

struct backlog_item {
	uint32_t runs;     // the runs that the variant needs in new rounds
	uint32_t own_runs; // the part of `runs` that it needs even if no other variant runs
	uint32_t shared;   // the rounds that it shares with the baseline, or will once it is mended
	struct interim_test interim_test; // Its runs are for this test; zeroed for the baseline.
	uint64_t open_round;              // an earlier round that lacks just its run, or 0
	uint32_t open_repeat;             // the number of that run
};

struct backlog {
	uint32_t *baselines;        // by variant: the one that it is compared with, itself, or NONE
	struct backlog_item *items; // by variant
};

void backlog_init(struct backlog *backlog, const struct sweep_state *state);
void backlog_fini(struct backlog *backlog);

static inline uint32_t backlog_runs(const struct backlog *backlog, uint32_t variant)
{
	return backlog->items[variant].runs + !!backlog->items[variant].open_round;
}
