#include "tune/race.h"

#include "compare/stats/distributions.h"
#include "tune/bisect.h"

#include <math.h>

#define LEAST_RACING_RUNS 8 // These are left for the race, however much there is to try first.

// A trained build is made twice, with a run in between, and with no other build beside it.
#define TRAINED_BUILD_WEIGHT 6

#define TRYING_ROUND_SIZE 6
#define RACING_ROUND_SIZE 4

// The amounts below are fractions of the time.
#define TWEAK_PRICE 0.012     // A tweak must gain this much to be kept.
#define FOUNDATION_BONUS 0.03 // While others are tried, a foundation may clearly lose this much.
#define LEAST_PROMISE 0.001   // A rival whose expected improvement is less is dropped.
#define LEAST_GAIN 0.015      // A smaller gain could not be confirmed.
#define WORTH_BISECTING 0.03

// The first interim test of the confirming rounds has about this error rate.
#define CONFIRMING_ALPHA 0.01

void race_init(struct race *race, struct field *field, struct workbench *bench)
{
	uint32_t trials = field->starts + field->tweaks.count;
	uint32_t needed = trials + trials / (TRYING_ROUND_SIZE - 1) + 1 + LEAST_RACING_RUNS;
	*race = (struct race){.field = field,
			      .bench = bench,
			      .mended = NONE,
			      .starts_tried = 1,
			      .most_runs = needed > USUAL_RACE_RUNS ? needed : USUAL_RACE_RUNS};
	model_fit(&race->model, field);
}

void race_fini(struct race *race)
{
	model_fini(&race->model);
	free(race->exceptions.items);
}

static bool needs_training(const struct field *field, const struct candidate *candidate)
{
	EACH_TWEAK(tweak, candidate->tweaks)
	if (field->tweaks.items[tweak].kind == TWEAK_TRAINING)
		return true;
	return false;
}

uint32_t race_runs_left(const struct race *race)
{
	uint32_t runs = 0;
	for (uint32_t index = 0; index < race->field->candidates.count; index++) {
		const struct candidate *candidate = &race->field->candidates.items[index];
		if (!candidate->is_probe)
			runs += candidate->runs + needs_training(race->field, candidate);
	}
	return runs < race->most_runs ? race->most_runs - runs : 0;
}

static struct candidate *candidate_at(const struct race *race, uint32_t index)
{
	return &race->field->candidates.items[index];
}

/** A candidate that need not be in the field. It borrows the race's exceptions. */
static struct candidate sketch(const struct race *race, uint32_t start, tweak_set tweaks)
{
	return (struct candidate){.start = start,
				  .tweaks = race->bench->applicable(race->bench, start, tweaks),
				  .exceptions = race->exceptions};
}

static struct candidate toggle(const struct race *race, const struct candidate *from,
			       uint32_t tweak)
{
	tweak_set excluded = race->field->tweaks.items[tweak].excludes & ~tweak_bit(tweak);
	return sketch(race, from->start, (from->tweaks & ~excluded) ^ tweak_bit(tweak));
}

/** The candidate whose readings tell of @candidate, which may be a sketch. */
static const struct candidate *stand_in(const struct race *race, const struct candidate *candidate)
{
	uint32_t index = field_find(race->field, candidate);
	if (index == NONE)
		return candidate;
	const struct candidate *original = candidate_at(race, field_original(race->field, index));
	return original->is_probe ? candidate : original;
}

double race_cost(struct race *race, const struct candidate *candidate)
{
	return model_cost(&race->model, stand_in(race, candidate));
}

static uint32_t count_exceptions(const struct candidate *candidate, tweak_set tweaks)
{
	uint32_t count = 0;
	ARRAY_EACH(exception, &candidate->exceptions)
		count += !!(tweaks & tweak_bit(exception->tweak));
	return count;
}

/** Whether @candidate has all that made another one fail or give a wrong answer. */
static bool is_doomed(const struct race *race, const struct candidate *candidate)
{
	uint32_t index = field_find(race->field, candidate);
	if (index != NONE && field_state(race->field, index) >= CANDIDATE_RIGHT)
		return field_state(race->field, index) != CANDIDATE_RIGHT;
	for (index = 0; index < race->field->candidates.count; index++) {
		const struct candidate *bad = candidate_at(race, index);
		if (field_state(race->field, index) > CANDIDATE_RIGHT && !bad->is_probe &&
		    bad->start == candidate->start && !(bad->tweaks & ~candidate->tweaks) &&
		    bad->exceptions.count >= count_exceptions(candidate, bad->tweaks))
			return true;
	}
	return false;
}

/** The expected cost of @candidate, with the price of its tweaks. */
static double score(struct race *race, const struct candidate *candidate, bool is_trying)
{
	double cost = race_cost(race, candidate);
	cost += candidate->start == BASELINE ? 0 : TWEAK_PRICE;
	EACH_TWEAK(tweak, candidate->tweaks)
	cost += is_trying && race->field->tweaks.items[tweak].is_foundation
			? -FOUNDATION_BONUS - 2 * race->model.noise
			: TWEAK_PRICE;
	return cost;
}

/** The best of the candidates that have run and were right. */
static uint32_t find_leader(struct race *race)
{
	uint32_t leader = BASELINE;
	double least = INFINITY;
	for (uint32_t index = 0; index < race->field->candidates.count; index++) {
		const struct candidate *candidate = candidate_at(race, index);
		if (field_state(race->field, index) != CANDIDATE_RIGHT || candidate->is_probe ||
		    candidate->tweaks & race->barred)
			continue;
		double cost = score(race, candidate, false);
		if (cost < least) {
			least = cost;
			leader = index;
		}
	}
	return leader;
}

typedef ARRAY(struct candidate) sketch_list;

/** List what differs from @from by one start or tweak that is known to work. */
static void list_neighbours(const struct race *race, const struct candidate *from,
			    sketch_list *neighbours)
{
	for (uint32_t i = 0; i < race->starts_tried + race->field->tweaks.count; i++) {
		uint32_t tweak = i - race->starts_tried;
		if (i >= race->starts_tried && !(race->proven & tweak_bit(tweak)))
			continue;
		struct candidate other = i < race->starts_tried ? sketch(race, i, from->tweaks)
								: toggle(race, from, tweak);
		if ((other.start != from->start || other.tweaks != from->tweaks) &&
		    !is_doomed(race, &other))
			ARRAY_PUSH(neighbours, other);
	}
}

/** Go from the leader to better neighbours for as long as there are any. */
static struct candidate find_favourite(struct race *race, bool is_trying)
{
	const struct candidate *leader = candidate_at(race, find_leader(race));
	struct candidate favourite = sketch(race, leader->start, leader->tweaks);
	double least = score(race, &favourite, is_trying);
	for (bool has_moved = true; has_moved;) {
		AUTO_ARRAY sketch_list neighbours = {0};
		list_neighbours(race, &favourite, &neighbours);
		has_moved = false;
		ARRAY_EACH(neighbour, &neighbours) {
			double cost = score(race, neighbour, is_trying);
			if (cost < least) {
				least = cost;
				favourite = *neighbour;
				has_moved = true;
			}
		}
	}
	return favourite;
}

/** The candidates of one round, as they are gathered. */
struct round {
	index_list entered;
	index_list runners; // These are the distinct ones among them that were built.
	uint32_t size;
};

static void round_fini(struct round *round)
{
	free(round->entered.items);
	free(round->runners.items);
}

static bool has_index(const index_list *list, uint32_t wanted)
{
	ARRAY_EACH(index, list)
		if (*index == wanted)
			return true;
	return false;
}

static uint32_t build_weight(const struct race *race, const struct candidate *candidate)
{
	return needs_training(race->field, candidate) ? TRAINED_BUILD_WEIGHT : 1;
}

/** List the runners of @round, as if all that are planned will run, and count their builds. */
static uint32_t count_builds(const struct race *race, struct round *round)
{
	uint32_t builds = 0;
	round->runners.count = 0;
	ARRAY_EACH(index, &round->entered) {
		uint32_t original = field_original(race->field, *index);
		enum candidate_state state = field_state(race->field, original);
		if (state > CANDIDATE_RIGHT || has_index(&round->runners, original))
			continue;
		ARRAY_PUSH(&round->runners, original);
		builds += state == CANDIDATE_PLANNED
				  ? build_weight(race, candidate_at(race, original))
				  : 0;
	}
	return builds;
}

/** Enter @candidate. Returns its index, or NONE if the round or the time has no room for it. */
static uint32_t enter(struct race *race, struct round *round, const struct candidate *candidate)
{
	uint32_t builds = count_builds(race, round);
	if (round->runners.count >= round->size)
		return NONE;
	builds += field_find(race->field, candidate) == NONE ? build_weight(race, candidate) : 0;
	if (!race->bench->affords(race->bench, builds, round->runners.count + 1)) {
		race->is_cut_short = true;
		return NONE;
	}
	uint32_t index = field_add(race->field, candidate);
	ARRAY_PUSH(&round->entered, index);
	return index;
}

/** A bisection runs each build alone, where a gain cannot be told from a change in the machine. */
static bool enter_mended(struct race *race, struct round *round)
{
	if (race->mended == NONE || enter(race, round, candidate_at(race, race->mended)) == NONE)
		return false;
	race->mended = NONE;
	return true;
}

static struct error *build_round(struct race *race, struct round *round)
{
	AUTO_ARRAY index_list planned = {0};
	count_builds(race, round);
	ARRAY_EACH(index, &round->runners)
		if (field_state(race->field, *index) == CANDIDATE_PLANNED)
			ARRAY_PUSH(&planned, *index);
	if (planned.count)
		TRY(race->bench->build(race->bench, &planned));
	count_builds(race, round);
	return NULL;
}

static double last_cost(const struct field *field, uint32_t index)
{
	double cost = NAN;
	ARRAY_EACH(reading, &field->readings)
		if (reading->candidate == field_original(field, index))
			cost = reading->cost;
	return cost;
}

/** The tweak whose flags are most likely to change the answer of @candidate, or NONE. */
static uint32_t find_riskiest(const struct race *race, const struct candidate *candidate)
{
	const struct tweak_traits *traits = race->field->tweaks.items;
	uint32_t riskiest = NONE;
	EACH_TWEAK(tweak, candidate->tweaks)
	if (traits[tweak].kind == TWEAK_FLAGS && traits[tweak].may_change_results &&
	    (riskiest == NONE || traits[riskiest].is_foundation))
		riskiest = tweak;
	return riskiest;
}

/** The tweak to bisect for the wrong @candidate, or NONE. */
static uint32_t find_suspect(const struct race *race, const struct candidate *candidate)
{
	uint32_t tweak = candidate->introduces;
	if (tweak == NONE)
		return find_riskiest(race, candidate);
	return race->field->tweaks.items[tweak].kind == TWEAK_FLAGS ? tweak : NONE;
}

/** Bisect the @wrong candidate, if it was faster than the right ones of its @round. */
static struct error *mend(struct race *race, const struct round *round, uint32_t wrong)
{
	struct field *field = race->field;
	uint32_t suspect = find_suspect(race, candidate_at(race, wrong)), mended;
	double pace = NAN;
	ARRAY_EACH(index, &round->runners)
		if (isnan(pace) && field_state(field, *index) == CANDIDATE_RIGHT)
			pace = last_cost(field, *index);
	if (suspect == NONE ||
	    !(last_cost(field, wrong) < pace - fmax(WORTH_BISECTING, race->model.noise)))
		return NULL;
	TRY(bisect(field, race->bench, wrong, suspect, &mended));
	if (mended == NONE)
		return NULL;
	race->proven |= tweak_bit(suspect);
	race->mended = mended;
	uint32_t kept = 0;
	ARRAY_EACH(exception, &race->exceptions)
		if (exception->tweak != suspect)
			race->exceptions.items[kept++] = *exception;
	race->exceptions.count = kept;
	ARRAY_EACH(exception, &candidate_at(race, mended)->exceptions)
		if (exception->tweak == suspect)
			ARRAY_PUSH(&race->exceptions, *exception);
	return NULL;
}

/** Run @round, whose first candidate is the favourite, and learn from it. */
static struct error *run_round(struct race *race, const struct round *round)
{
	struct field *field = race->field;
	if (round->runners.count > 1)
		TRY(race->bench->run(race->bench, &round->runners));
	bool has_sound_favourite = field_state(field, round->entered.items[0]) <= CANDIDATE_RIGHT;
	ARRAY_EACH(index, &round->entered) {
		const struct candidate *candidate = candidate_at(race, *index);
		enum candidate_state state = field_state(field, *index);
		tweak_set introduced =
			candidate->introduces == NONE ? 0 : tweak_bit(candidate->introduces);
		// A foundation that changes no code by itself may do so together with another
		// tweak.
		bool is_foundation =
			introduced && field->tweaks.items[candidate->introduces].is_foundation;
		if (state == CANDIDATE_RIGHT && (candidate->twin == NONE || is_foundation))
			race->proven |= candidate->tweaks;
		else if (state > CANDIDATE_RIGHT && introduced && !has_sound_favourite)
			race->tried &= ~introduced; // The fault is not known to be this tweak's.
		else if (state == CANDIDATE_WRONG && candidate->twin == NONE)
			TRY(mend(race, round, *index));
	}
	model_fit(&race->model, field);
	return NULL;
}

/** Enter as many untried starts and tweaks as there is room for. Returns whether there were any. */
static bool enter_untried(struct race *race, struct round *round, const struct candidate *favourite,
			  bool has_foundation)
{
	const struct field *field = race->field;
	uint32_t before = round->entered.count;
	for (; race->starts_tried < field->starts; race->starts_tried++)
		if (enter(race, round, &(struct candidate){.start = race->starts_tried}) == NONE)
			break;
	for (uint32_t tweak = 0; tweak < field->tweaks.count; tweak++) {
		struct candidate trial = toggle(race, favourite, tweak);
		if (race->tried & tweak_bit(tweak) || !(trial.tweaks & tweak_bit(tweak)) ||
		    (field->tweaks.items[tweak].needs_foundation && !has_foundation))
			continue;
		uint32_t index = enter(race, round, &trial);
		if (index == NONE)
			break;
		race->tried |= tweak_bit(tweak);
		candidate_at(race, index)->introduces = tweak;
	}
	return round->entered.count > before;
}

static bool is_foundation_laid(const struct race *race, const struct candidate *favourite)
{
	for (uint32_t tweak = 0; tweak < race->field->tweaks.count; tweak++)
		if (race->field->tweaks.items[tweak].is_foundation &&
		    !(race->tried & tweak_bit(tweak)) &&
		    toggle(race, favourite, tweak).tweaks & tweak_bit(tweak))
			return false;
	return true;
}

static struct error *try_each(struct race *race)
{
	while (race_runs_left(race) >= 2) {
		struct candidate favourite = find_favourite(race, true);
		bool has_foundation = is_foundation_laid(race, &favourite);
		AUTO(round_fini) struct round round = {.size = TRYING_ROUND_SIZE};
		if (enter(race, &round, &favourite) == NONE)
			return NULL;
		bool has_mended = enter_mended(race, &round);
		if (!enter_untried(race, &round, &favourite, has_foundation) && !has_mended)
			return NULL;
		// A build that fails, or that equals another, leaves room for the next.
		do
			TRY(build_round(race, &round));
		while (enter_untried(race, &round, &favourite, has_foundation));
		TRY(run_round(race, &round));
	}
	return NULL;
}

/** The expected improvement of @rival over @favourite (Jones, Schonlau and Welch, 1998). */
static double promise(struct race *race, const struct candidate *rival,
		      const struct candidate *favourite)
{
	double deviation =
		model_difference(&race->model, stand_in(race, rival), stand_in(race, favourite))
			.deviation;
	if (deviation < 1e-6)
		return 0;
	double z = (score(race, favourite, false) - score(race, rival, false)) / deviation;
	return deviation * (z * erfc(-z / M_SQRT2) / 2 + exp(-z * z / 2) / sqrt(2 * M_PI));
}

/** Enter the most promising rivals that there is room for. Returns whether there were any. */
static bool enter_rivals(struct race *race, struct round *round, const struct candidate *favourite)
{
	AUTO_ARRAY sketch_list rivals = {0};
	list_neighbours(race, favourite, &rivals);
	ARRAY_EACH(known, &race->field->candidates) {
		struct candidate rival = sketch(race, known->start, known->tweaks);
		if (known->state == CANDIDATE_RIGHT && !known->is_probe && !is_doomed(race, &rival))
			ARRAY_PUSH(&rivals, rival);
	}
	AUTO_FREE double *promises = xcalloc(rivals.count + 1, sizeof *promises);
	for (uint32_t i = 0; i < rivals.count; i++)
		promises[i] = promise(race, &rivals.items[i], favourite);
	for (uint32_t before = round->entered.count;;) {
		uint32_t best = 0;
		for (uint32_t i = 1; i < rivals.count; i++)
			best = promises[i] > promises[best] ? i : best;
		if (promises[best] < LEAST_PROMISE ||
		    (!has_index(&round->entered, field_find(race->field, &rivals.items[best])) &&
		     enter(race, round, &rivals.items[best]) == NONE))
			return round->entered.count > before;
		promises[best] = 0;
	}
}

static struct error *race_rivals(struct race *race)
{
	for (uint32_t left; (left = race_runs_left(race)) >= 2;) {
		struct candidate favourite = find_favourite(race, false);
		uint32_t known = race->field->candidates.count, leader = find_leader(race);
		AUTO(round_fini)
		struct round round = {.size = left < RACING_ROUND_SIZE + 2 ? left
									   : RACING_ROUND_SIZE};
		if (enter(race, &round, &favourite) == NONE)
			return NULL;
		// A combination must beat the leader in the same round, to take its place.
		enter(race, &round, candidate_at(race, leader));
		enter_mended(race, &round);
		enter_rivals(race, &round, &favourite);
		do
			TRY(build_round(race, &round));
		while (enter_rivals(race, &round, &favourite));
		if (round.runners.count < 2 && race->field->candidates.count == known)
			return NULL;
		TRY(run_round(race, &round));
	}
	return NULL;
}

struct error *race_run(struct race *race)
{
	TRY(try_each(race));
	TRY(race_rivals(race));
	race->is_cut_short &= race_runs_left(race) >= RACING_ROUND_SIZE;
	return NULL;
}

static double expected_gain(struct race *race, uint32_t index)
{
	return race_cost(race, candidate_at(race, BASELINE)) -
	       race_cost(race, candidate_at(race, index));
}

uint32_t race_winner(struct race *race)
{
	uint32_t leader = find_leader(race);
	return expected_gain(race, leader) < LEAST_GAIN ? BASELINE : leader;
}

void race_reject(struct race *race, uint32_t winner)
{
	uint32_t suspect = find_riskiest(race, candidate_at(race, winner));
	race->barred |= suspect == NONE ? 0 : tweak_bit(suspect);
	candidate_at(race, field_original(race->field, winner))->state = CANDIDATE_WRONG;
}

uint32_t race_rounds_to_confirm(struct race *race, uint32_t winner)
{
	double gain = expected_gain(race, winner) / (M_SQRT2 * race->model.noise);
	uint32_t rounds = LEAST_CONFIRMING_ROUNDS;
	while (rounds < MOST_CONFIRMING_ROUNDS - 3 &&
	       gain * sqrt(rounds) < student_critical(CONFIRMING_ALPHA, rounds - 1))
		rounds++;
	return rounds;
}
