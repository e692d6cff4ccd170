#include "compare/stats/rounds.h"

#include "base/map.h"
#include "compare/stats/distributions.h"

#include <math.h>

// A disturbed run is worse than the median by this ratio, and by this many robust deviations.
#define DISTURBED_RATIO 1.1
#define DISTURBED_DEVIATIONS 3.5
#define DISTURBED_RESOLUTIONS 10
#define LEAST_RUNS_TO_TELL 4

#define INTERIM_TEST_GROWTH 1.6
// What is held back for a later extension, as a share of the last interim test's weight.
#define HELD_BACK 0.25

struct start {
	uint64_t ns;
	uint32_t index;
	bool is_own;
};

/** Format 1 has starts only to the second. Runs within one are taken to have taken turns. */
static int compare_starts(const void *a, const void *b)
{
	const struct start *left = a, *right = b;
	if (left->ns != right->ns)
		return ORDER(left->ns, right->ns);
	return ORDER(map_pair(left->index, left->is_own), map_pair(right->index, right->is_own));
}

static void pair_by_start(const struct run_stamp *const stamps[2], const uint32_t counts[2],
			  pair_list *pairs)
{
	AUTO_ARRAY ARRAY(struct start) starts = {0};
	uint32_t listed[2] = {0};
	for (int side = 0; side < 2; side++) {
		for (uint32_t i = 0; i < counts[side]; i++) {
			if (stamps[side][i].round || !stamps[side][i].start_ns)
				continue;
			ARRAY_PUSH(&starts, (struct start){.ns = stamps[side][i].start_ns,
							   .index = i,
							   .is_own = side});
			listed[side]++;
		}
	}
	ARRAY_SORT(&starts, compare_starts);
	uint32_t before = pairs->count;
	for (uint32_t i = 0; i + 1 < starts.count; i++) {
		const struct start *first = &starts.items[i];
		if (first[0].is_own == first[1].is_own)
			continue;
		ARRAY_PUSH(pairs, (struct run_pair){first[first->is_own].index,
						    first[!first->is_own].index});
		i++;
	}
	// Two blocks of runs meet once or twice, and that is no taking of turns.
	if (3 * (pairs->count - before) < 2 * (listed[0] < listed[1] ? listed[0] : listed[1]))
		pairs->count = before;
}

void rounds_pair(const struct run_stamp *base, uint32_t base_count, const struct run_stamp *own,
		 uint32_t own_count, pair_list *pairs)
{
	pair_by_start((const struct run_stamp *const[]){base, own},
		      (const uint32_t[]){base_count, own_count}, pairs);
	AUTO_MAP struct map base_by_round = {0};
	for (uint32_t i = 0; i < base_count; i++)
		*map_at(&base_by_round, base[i].round) = i;
	for (uint32_t i = 0; i < own_count; i++) {
		// A copy of a run must not use its partner a second time.
		uint32_t *partner = map_at(&base_by_round, own[i].round);
		if (own[i].round && *partner != NONE)
			ARRAY_PUSH(pairs, (struct run_pair){*partner, i});
		*partner = NONE;
	}
}

struct usual_value usual_value_of(const double *values, uint32_t count)
{
	AUTO_ARRAY ARRAY(double) logarithms = {0};
	for (uint32_t i = 0; i < count; i++)
		if (values[i] > 0)
			ARRAY_PUSH(&logarithms, log(values[i]));
	struct usual_value usual = {.count = logarithms.count, .median = NAN, .deviation = NAN};
	if (logarithms.count) {
		usual.median = median_of(logarithms.items, logarithms.count);
		usual.deviation = robust_deviation(logarithms.items, logarithms.count);
	}
	return usual;
}

void rounds_find_disturbed(const double *values, uint32_t count, struct usual_value usual,
			   double resolution, bool more_is_faster, bool *disturbed)
{
	if (usual.count < LEAST_RUNS_TO_TELL)
		return;
	double limit = fmax(log(DISTURBED_RATIO), DISTURBED_DEVIATIONS * usual.deviation);
	for (uint32_t i = 0; i < count; i++)
		disturbed[i] =
			(more_is_faster ? -1 : 1) * (log(values[i]) - usual.median) > limit &&
			fabs(values[i] - exp(usual.median)) > DISTURBED_RESOLUTIONS * resolution;
}

uint32_t interim_test_after(uint32_t rounds, uint32_t least, uint32_t most)
{
	uint32_t tested_rounds = least;
	while (tested_rounds <= rounds && tested_rounds < most) {
		tested_rounds = (uint32_t)lround(tested_rounds * INTERIM_TEST_GROWTH);
		// An interim test just before the last would cost more than it could save.
		if (5 * tested_rounds >= 4 * most)
			tested_rounds = most;
	}
	return tested_rounds;
}

/** An interim test's weight is its number of rounds, since the late interim tests decide the hard
 * cases. */
double interim_test_share(uint32_t rounds, uint32_t least, uint32_t most, double spent)
{
	double weights = rounds;
	uint32_t tested_rounds = rounds;
	while (tested_rounds < most)
		weights += tested_rounds = interim_test_after(tested_rounds, least, most);
	return fmax(1 - spent, 1e-9) * rounds / (weights + HELD_BACK * tested_rounds);
}
