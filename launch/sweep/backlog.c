#include "sweep/backlog.h"

#include "sweep/interim_tests.h"

/** A variant's repeats that are done, and the one that will mend an open round. */
struct runs {
	ARRAY(struct run_stamp) stamps;
	ARRAY(struct interim_test) interim_tests;
};

static void runs_fini(struct runs *runs)
{
	free(runs->stamps.items);
	free(runs->interim_tests.items);
}

static struct runs list_runs(const struct variant_state *variant, uint64_t open_round)
{
	struct runs runs = {0};
	ARRAY_EACH(repeat, &variant->repeats) {
		if (repeat->is_done) {
			ARRAY_PUSH(&runs.stamps, repeat->stamp);
			ARRAY_PUSH(&runs.interim_tests, repeat->interim_test);
		}
	}
	if (open_round) {
		ARRAY_PUSH(&runs.stamps, (struct run_stamp){.round = open_round});
		ARRAY_PUSH(&runs.interim_tests, (struct interim_test){0});
	}
	return runs;
}

/** 2 for a sound variant, 1 for one that failed in some run, and 0 for one that is of no use. */
static uint32_t fitness_as_baseline(const struct variant_state *variant)
{
	if (variant->has_wrong_answer || (variant->is_given_up && !state_has_runs(variant)))
		return 0;
	return variant->has_failed_run ? 1 : 2;
}

static uint32_t count_shared_variables(const struct plan_variant *a, const struct plan_variant *b)
{
	uint32_t shared = 0;
	ARRAY_EACH(own, &a->variables)
		ARRAY_EACH(other, &b->variables)
			shared += own->name == other->name && strcmp(own->value, other->value) == 0;
	return shared;
}

/** The baseline of @problem is its fittest variant, and of those the one most like @first. */
static uint32_t find_baseline(const struct sweep_state *state, const char *problem, uint32_t first)
{
	const struct plan_variant *variants = state->plan->variants.items;
	uint32_t best = NONE, best_fitness = 0, best_shared = 0;
	for (uint32_t index = 0; index < state->plan->variants.count; index++) {
		uint32_t fitness = fitness_as_baseline(&state->variants[index]);
		if (variants[index].problem != problem || !fitness || fitness < best_fitness)
			continue;
		uint32_t shared = count_shared_variables(&variants[index], &variants[first]);
		if (fitness > best_fitness || shared > best_shared) {
			best = index;
			best_fitness = fitness;
			best_shared = shared;
		}
		if (index == first)
			return first;
	}
	return best;
}

/** Choose each problem's baseline as the ranking does. */
static uint32_t *find_baselines(const struct sweep_state *state)
{
	const struct plan_variant *variants = state->plan->variants.items;
	uint32_t count = state->plan->variants.count, first = 0;
	for (uint32_t index = 1; index < count; index++)
		if (fitness_as_baseline(&state->variants[index]) >
		    fitness_as_baseline(&state->variants[first]))
			first = index;
	uint32_t *baselines = xcalloc(count, sizeof *baselines);
	for (uint32_t index = 0; index < count; index++) {
		uint32_t earlier = 0;
		while (variants[earlier].problem != variants[index].problem)
			earlier++;
		baselines[index] = earlier < index
					   ? baselines[earlier]
					   : find_baseline(state, variants[index].problem, first);
	}
	return baselines;
}

/** The one round of any variant that lies between @after and @before, or else 0. */
static uint64_t only_round_between(const struct sweep_state *state, uint64_t after, uint64_t before)
{
	uint64_t found = 0;
	for (uint32_t variant = 0; variant < state->plan->variants.count; variant++) {
		ARRAY_EACH(repeat, &state->variants[variant].repeats) {
			uint64_t round = repeat->stamp.round;
			if (round <= after || round >= before || round == found)
				continue;
			if (found)
				return 0;
			found = round;
		}
	}
	return found;
}

/**
 * A round that was cut short, or in which one run failed, is completed on resuming, which saves
 * running the whole of it again. The machine may have changed in between, so that is done for one
 * round at most: one odd pair can prevent a verdict, but cannot cause one.
 */
static void find_open_round(const struct sweep_state *state, uint32_t index,
			    struct backlog_item *item)
{
	const struct variant_state *variant = &state->variants[index];
	if (variant->attempts || variant->is_given_up || state->plan->repeats == 1)
		return;
	uint64_t after = 0, before = UINT64_MAX;
	uint32_t gap = 0;
	for (; gap < variant->repeats.count && variant->repeats.items[gap].is_done; gap++)
		if (variant->repeats.items[gap].stamp.round > after)
			after = variant->repeats.items[gap].stamp.round;
	for (uint32_t i = gap; i < variant->repeats.count; i++)
		if (variant->repeats.items[i].is_done &&
		    variant->repeats.items[i].stamp.round < before)
			before = variant->repeats.items[i].stamp.round;
	item->open_round = only_round_between(state, after, before);
	item->open_repeat = gap + 1;
}

/** Set the rounds that variant @index shares with the runs @base, and the interim test that it is
 * at. */
static void pair_with_baseline(const struct sweep_state *state, uint32_t index,
			       const struct runs *base, struct backlog_item *item)
{
	AUTO(runs_fini) struct runs own = list_runs(&state->variants[index], item->open_round);
	AUTO_ARRAY pair_list pairs = {0};
	rounds_pair(base->stamps.items, base->stamps.count, own.stamps.items, own.stamps.count,
		    &pairs);
	item->shared = pairs.count;
	item->interim_test = state->variants[index].next_interim_test;
	uint32_t without_interim_test = 0;
	ARRAY_EACH(pair, &pairs) {
		// The two may have swapped their parts since they ran.
		struct interim_test interim_test = own.interim_tests.items[pair->own].rounds
							   ? own.interim_tests.items[pair->own]
							   : base->interim_tests.items[pair->base];
		if (interim_test.rounds > item->interim_test.rounds)
			item->interim_test = interim_test;
		without_interim_test += !own.stamps.items[pair->own].round;
	}
	// Repeats of format 1 record no interim test, but one was taken at them.
	if (!item->interim_test.rounds && without_interim_test)
		item->interim_test = interim_test_first(without_interim_test);
	if (item->interim_test.rounds < state->plan->repeats)
		item->interim_test =
			interim_test_at(state->plan, state->plan->repeats, item->interim_test);
}

/** What @have lacks of @wanted. A run that fails is not made up for until the sweep is resumed. */
static uint32_t runs_lacking(const struct variant_state *variant, uint32_t have, uint32_t wanted)
{
	uint32_t used = have > variant->attempts ? have : variant->attempts;
	return variant->is_given_up || used >= wanted ? 0 : wanted - used;
}

static uint32_t own_runs_lacking(const struct sweep_state *state, uint32_t index,
				 const struct backlog_item *item)
{
	uint32_t have = !!item->open_round;
	ARRAY_EACH(repeat, &state->variants[index].repeats)
		have += repeat->is_done;
	return runs_lacking(&state->variants[index], have, state->plan->repeats);
}

/** Count variant @index's runs in new rounds. @base is NULL for the baseline, or without one. */
static void count_runs(const struct sweep_state *state, uint32_t index, const struct runs *base,
		       bool baseline_can_run, struct backlog_item *item)
{
	item->runs = item->own_runs = own_runs_lacking(state, index, item);
	if (!base)
		return;
	pair_with_baseline(state, index, base, item);
	uint32_t wanted = item->interim_test.rounds < state->plan->max_repeats
				  ? item->interim_test.rounds
				  : state->plan->max_repeats;
	uint32_t lacking = runs_lacking(&state->variants[index], item->shared, wanted);
	if (baseline_can_run && lacking > item->runs)
		item->runs = lacking;
}

/** Count every variant's runs, and return the most that any needs. */
static uint32_t count_all(struct backlog *backlog, const struct sweep_state *state)
{
	uint32_t count = state->plan->variants.count, most = 0;
	for (uint32_t index = 0; index < count; index++) {
		uint32_t baseline = backlog->baselines[index];
		bool has_partner = baseline != NONE && baseline != index;
		AUTO(runs_fini) struct runs base = {0};
		if (has_partner)
			base = list_runs(&state->variants[baseline],
					 backlog->items[baseline].open_round);
		count_runs(state, index, has_partner ? &base : NULL,
			   has_partner && !state->variants[baseline].is_given_up,
			   &backlog->items[index]);
	}
	for (uint32_t index = 0; index < count; index++) {
		uint32_t baseline = backlog->baselines[index], runs = backlog->items[index].runs;
		if (baseline != NONE && !state->variants[baseline].is_given_up &&
		    runs > backlog->items[baseline].runs)
			backlog->items[baseline].runs = runs;
		most = runs > most ? runs : most;
	}
	return most;
}

void backlog_init(struct backlog *backlog, const struct sweep_state *state)
{
	uint32_t count = state->plan->variants.count;
	*backlog = (struct backlog){
		.baselines = find_baselines(state),
		.items = xcalloc(count, sizeof *backlog->items),
	};
	// Runs that take turns are only of use together, so such a round is never mended.
	if (!count_all(backlog, state) || state->has_begun_rounds || state->plan->takes_turns)
		return;
	for (uint32_t index = 0; index < count; index++)
		if (backlog->items[index].runs)
			find_open_round(state, index, &backlog->items[index]);
	count_all(backlog, state);
}

void backlog_fini(struct backlog *backlog)
{
	free(backlog->baselines);
	free(backlog->items);
}
