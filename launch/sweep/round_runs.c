#include "sweep/round_runs.h"

#include "sweep/memory_room.h"
#include "sweep/turn_groups.h"

#include <sys/time.h>

static uint32_t next_number(const struct runner *runner, uint32_t variant)
{
	const struct variant_state *own = &runner->state->variants[variant];
	uint32_t number = runner->variants[variant].last_number + 1;
	while (number <= own->repeats.count && own->repeats.items[number - 1].is_done)
		number++;
	return number;
}

/** A run that only gives another a partner waits until that one has shown that it can run. */
static bool is_due(const struct runner *runner, uint32_t variant)
{
	const struct backlog *backlog = &runner->backlog;
	const struct variant_state *variants = runner->state->variants;
	if (!backlog->items[variant].runs || backlog->items[variant].own_runs)
		return backlog->items[variant].runs;
	uint32_t baseline = backlog->baselines[variant];
	if (variant != baseline)
		return state_has_runs(&variants[baseline]) && !variants[baseline].is_given_up;
	for (uint32_t other = 0; other < runner->state->plan->variants.count; other++)
		if (other != variant && backlog->baselines[other] == variant &&
		    backlog->items[other].runs && state_has_runs(&variants[other]))
			return true;
	return runner->variants[variant].is_awaited;
}

/**
 * List the variants that the next round may run. The first round keeps the file's order, each later
 * odd one is shuffled with its number as the seed, and each even one reverses the one before. So
 * neither a steady drift nor a place in the round favours a variant.
 */
static void order_round(const struct runner *runner, index_list *order)
{
	const struct sweep_state *state = runner->state;
	AUTO_ARRAY index_list members = {0};
	uint32_t number = 0;
	for (uint32_t variant = 0; variant < state->plan->variants.count; variant++) {
		if (!runner->backlog.items[variant].runs)
			continue;
		ARRAY_PUSH(&members, variant);
		if (next_number(runner, variant) > number)
			number = next_number(runner, variant);
	}
	unsigned short seed[3] = {(unsigned short)((number + 1) / 2)};
	nrand48(seed); // The first number hardly depends on a small seed.
	for (uint32_t left = members.count; number > 2 && left > 1; left--) {
		uint32_t at = (uint32_t)(erand48(seed) * left), chosen = members.items[at];
		members.items[at] = members.items[left - 1];
		members.items[left - 1] = chosen;
	}
	// Those that have never run go first, since the others may be waiting for them.
	for (int has_runs = 0; has_runs < 2; has_runs++) {
		for (uint32_t i = 0; i < members.count; i++) {
			uint32_t variant = members.items[number % 2 ? i : members.count - 1 - i];
			if (state_has_runs(&state->variants[variant]) == has_runs)
				ARRAY_PUSH(order, variant);
		}
	}
}

static uint64_t latest_round(const struct sweep_state *state)
{
	uint64_t latest = 0;
	for (uint32_t variant = 0; variant < state->plan->variants.count; variant++)
		ARRAY_EACH(repeat, &state->variants[variant].repeats)
			if (repeat->stamp.round > latest)
				latest = repeat->stamp.round;
	return latest;
}

uint64_t round_runs_begin(struct runner *runner)
{
	struct timeval now;
	gettimeofday(&now, NULL);
	uint64_t round = (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_usec;
	uint64_t latest = latest_round(runner->state);
	for (uint32_t variant = 0; variant < runner->state->plan->variants.count; variant++)
		runner->variants[variant].is_awaited = false;
	return round > latest ? round : latest + 1;
}

struct error *round_runs_prepare(struct runner *runner)
{
	const struct plan *plan = runner->state->plan;
	runner_update_backlog(runner);
	const struct backlog_item *items = runner->backlog.items;
	for (uint32_t count = 1; count <= plan->warm_ups; count++)
		for (uint32_t variant = 0; variant < plan->variants.count; variant++)
			if (items[variant].open_round || is_due(runner, variant))
				TRY(runner_warm_up(runner, variant, count));
	for (uint32_t variant = 0; variant < plan->variants.count; variant++)
		if (items[variant].open_round)
			TRY(runner_run(runner, variant, items[variant].open_repeat,
				       items[variant].open_round));
	runner->state->has_begun_rounds = true;
	return NULL;
}

static struct error *complete_in_turns(struct runner *runner)
{
	for (;;) {
		runner_update_backlog(runner);
		AUTO_ARRAY index_list order = {0};
		order_round(runner, &order);
		ARRAY_EACH(variant, &order)
			TRY(runner_warm_up(runner, *variant, runner->state->plan->warm_ups));
		uint64_t room_bytes = memory_room_bytes();
		AUTO_ARRAY index_list group = {0};
		TRY(turn_group_choose(runner, &order, room_bytes, &group));
		if (!group.count)
			return NULL;
		AUTO_FREE struct turn_member *members = xcalloc(group.count, sizeof *members);
		for (uint32_t i = 0; i < group.count; i++)
			members[i] =
				(struct turn_member){.variant = group.items[i],
						     .number = next_number(runner, group.items[i])};
		TRY(runner_run_in_turns(runner, members, group.count, round_runs_begin(runner),
					room_bytes));
	}
}

struct error *round_runs_complete(struct runner *runner)
{
	if (runner->state->plan->takes_turns)
		return complete_in_turns(runner);
	for (;;) {
		runner_update_backlog(runner);
		AUTO_ARRAY index_list order = {0};
		order_round(runner, &order);
		uint64_t round = round_runs_begin(runner);
		uint32_t steps_before = runner->steps_begun;
		ARRAY_EACH(variant, &order) {
			if (!is_due(runner, *variant))
				continue;
			uint32_t number = next_number(runner, *variant);
			runner->variants[*variant].last_number = number;
			TRY(runner_run(runner, *variant, number, round));
		}
		if (runner->steps_begun == steps_before)
			return NULL;
	}
}
