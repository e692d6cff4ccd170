#include "sweep/undecided.h"

#include "base/console.h"
#include "compare/stats/ranking.h"
#include "compare/table_build.h"
#include "compare/variants/load.h"
#include "job/variants.h"
#include "sweep/memory_room.h"

#include <math.h>

// A shorter run would get too few turns for them to help.
#define SHORTEST_RUN_FOR_TURNS_NS 250000000

static bool is_undecided(const struct table *table, const char *name)
{
	for (uint32_t variant = 0; variant < table->variants->count; variant++) {
		if (strcmp(table->variants->items[variant].name, name) != 0)
			continue;
		const struct change *change = table_ranked_change(table, variant);
		bool has_too_few = change->exists && change->verdict == VERDICT_UNTESTED &&
				   !table->outcomes[variant].obstacle;
		return has_too_few || ranking_needs_rounds(table, variant);
	}
	return false;
}

/** The rounds at variant @index's next interim test, or 0 if it can have no more. */
static uint32_t next_rounds(const struct sweep_state *state, const struct backlog *backlog,
			    uint32_t index)
{
	const struct backlog_item *item = &backlog->items[index];
	const struct plan *plan = state->plan;
	uint32_t rounds =
		item->shared > item->interim_test.rounds ? item->shared : item->interim_test.rounds;
	uint32_t baseline = backlog->baselines[index];
	if (baseline == NONE || baseline == index || state->variants[baseline].is_given_up ||
	    !state_has_runs(&state->variants[baseline]) || state->variants[index].is_given_up ||
	    rounds >= plan->max_repeats)
		return 0;
	return interim_test_after(rounds, plan->repeats, plan->max_repeats);
}

struct error *undecided_extend(struct sweep_state *state, const struct backlog *backlog,
			       uint32_t *undecided)
{
	*undecided = 0;
	bool can_go_on = false;
	for (uint32_t index = 0; index < state->plan->variants.count; index++)
		can_go_on |= next_rounds(state, backlog, index) > 0;
	if (state->plan->max_repeats == state->plan->repeats || !can_go_on)
		return NULL;
	AUTO(variant_list_fini) variant_list variants = variant_list_new();
	TRY(variants_add(&variants, state->root));
	AUTO(table_fini) struct table table;
	TRY(table_init_totals(&table, &variants));
	for (uint32_t index = 0; index < state->plan->variants.count; index++) {
		uint32_t rounds = next_rounds(state, backlog, index);
		if (!rounds || !is_undecided(&table, state->plan->variants.items[index].name))
			continue;
		state->variants[index].next_interim_test =
			interim_test_at(state->plan, rounds, backlog->items[index].interim_test);
		++*undecided;
	}
	return NULL;
}

/** Whether @profile is of a run on one host that mostly computes, and would fit in memory twice. */
static bool suits_turns(const struct profile *profile, uint64_t room_bytes)
{
	const struct profile_summary *summary = &profile->summary;
	uint64_t peak_bytes =
		summary->peak_memory_bytes == UNKNOWN ? 0 : summary->peak_memory_bytes;
	uint64_t queued_ns = summary->run_queue_ns == UNKNOWN ? 0 : summary->run_queue_ns;
	return summary->hosts == 1 && summary->wall_ns >= SHORTEST_RUN_FOR_TURNS_NS &&
	       profile_total_ns(profile) + (double)queued_ns >= (double)summary->wall_ns / 2 &&
	       2 * (double)peak_bytes * fmax((double)summary->ranks, 1) <= (double)room_bytes;
}

static struct error *would_gain_from_turns(const struct sweep_state *state, bool *would_gain)
{
	AUTO(variant_list_fini) variant_list variants = variant_list_new();
	TRY(variants_add(&variants, state->root));
	uint64_t room_bytes = memory_room_bytes();
	ARRAY_EACH(run, &variants.runs)
		if (!suits_turns(&run->profile, room_bytes))
			return NULL;
	AUTO(table_fini) struct table table;
	TRY(table_init_totals(&table, &variants));
	for (uint32_t variant = 0; variant < variants.count; variant++)
		*would_gain |= change_is_undecided(table_ranked_change(&table, variant));
	return NULL;
}

void undecided_suggest_turns(const struct sweep_state *state)
{
	const struct plan *plan = state->plan;
	bool would_gain = false;
	if (!plan->takes_turns && !plan->metric && plan->max_repeats > 1 &&
	    plan->variants.count > 1)
		error_free(would_gain_from_turns(state, &would_gain));
	if (would_gain)
		say("crossprof: noise left this sweep undecided. With `turns: true`, the runs of a "
		    "round meet the same noise; see docs/turns.md.");
}
