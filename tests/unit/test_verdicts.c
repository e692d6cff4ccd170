// Whole comparisons of simulated runs: how often they are wrong, and how often they find a change.

#include "compare/stats/ranking.h"
#include "noise.h"
#include "unit.h"

#include <math.h>

#define TRIALS (getenv("EMULATED") ? 20 : 400)
#define MOST_VARIANTS 4
#define MOST_ROUNDS 20
#define MOST_FUNCTIONS 100

// 5%, and two standard errors of the simulation.
#define MOST_FALSE (0.05 + 2 * sqrt(0.05 * 0.95 / TRIALS))

struct experiment {
	uint32_t variants;
	uint32_t functions;
	bool has_rounds;
	uint32_t runs[MOST_VARIANTS];
	double error_shares[MOST_VARIANTS]; // 0 for the whole rate
	double times_s[MOST_VARIANTS][MOST_ROUNDS][MOST_FUNCTIONS];
};

struct comparison {
	variant_list variants;
	struct table table;
};

static void comparison_fini(struct comparison *comparison)
{
	table_fini(&comparison->table);
	variant_list_fini(&comparison->variants);
}

static void add_runs(variant_list *variants, const struct experiment *experiment, uint32_t variant)
{
	variant_begin(variants, "variant");
	for (uint32_t round = 0; round < experiment->runs[variant]; round++) {
		struct run *run = variant_add_run(variants, "run");
		run->round = experiment->has_rounds ? round + 1 : 0;
		if (experiment->error_shares[variant])
			run->error_share = experiment->error_shares[variant];
		for (uint32_t function = 0; function < experiment->functions; function++)
			run->profile.summary.wall_ns +=
				(uint64_t)(1e9 * experiment->times_s[variant][round][function]);
	}
}

static void add_row(struct table *table, const struct experiment *experiment, uint32_t function)
{
	const variant_list *variants = table->variants;
	struct table_row row = {.cells = xcalloc(variants->count, sizeof(struct cell)),
				.run_cells = xcalloc(variants->runs.count, sizeof(struct cell))};
	for (uint32_t variant = 0; variant < variants->count; variant++) {
		struct cell *cell = &row.cells[variant];
		cell->present = true;
		EACH_RUN(run, variants, variant) {
			const struct run *own = &variants->runs.items[run];
			double time_s = experiment->times_s[variant][own->number - 1][function];
			row.run_cells[run].present = true;
			row.run_cells[run].values[COLUMN_TIME] = time_s;
			cell->values[COLUMN_TIME] += time_s / experiment->runs[variant];
			cell->values[COLUMN_COVERAGE] += 1e11 * time_s /
							 (double)own->profile.summary.wall_ns /
							 experiment->runs[variant];
		}
	}
	ARRAY_PUSH(&table->rows, row);
}

/** A run's wall time is the sum of its functions' times. A lone function gets no row. */
static void comparison_init(struct comparison *comparison, const struct experiment *experiment)
{
	*comparison = (struct comparison){0};
	for (uint32_t variant = 0; variant < experiment->variants; variant++)
		add_runs(&comparison->variants, experiment, variant);
	struct table *table = &comparison->table;
	table->variants = &comparison->variants;
	table->outcomes = xcalloc(experiment->variants, sizeof(struct outcome));
	for (uint32_t function = 0; function < experiment->functions && experiment->functions > 1;
	     function++)
		add_row(table, experiment, function);
	ranking_compute(table);
}

static double normal(uint64_t *seed)
{
	const uint32_t steps = 1u << 30;
	double radius = sqrt(-2 * log((random_below(seed, steps) + 0.5) / steps));
	return radius * cos(2 * M_PI * random_below(seed, steps) / steps);
}

/** The luck of a round's runs: one whole round of @noise, dealt out at random. */
static void draw_round(const struct noise *noise, uint64_t *seed, double luck[NOISE_RUNS])
{
	const double *round = noise->rounds[random_below(seed, noise->count)];
	for (uint32_t i = 0; i < NOISE_RUNS; i++) {
		uint32_t at = random_below(seed, i + 1);
		luck[i] = at < i ? luck[at] : 0;
		luck[at] = round[i];
	}
}

struct design {
	uint32_t repeats[2];
	double noise[2];        // of each function by itself
	double slowdown;        // of the first function
	double common_slowdown; // of all of them
	const struct noise
		*rounds; // slows all functions of a run alike; without it, runs are unpaired
	uint32_t functions;
};

struct rates {
	double any_false_verdict;
	double covered;
	double found;
	double clear_leads;
	double erratic;
};

/** The functions' times fall off as 1/n. */
static void draw_functions(const struct design *design, uint64_t *seed,
			   struct experiment *experiment)
{
	*experiment = (struct experiment){2, design->functions, design->rounds,
					  .runs = {design->repeats[0], design->repeats[1]}};
	for (uint32_t run = 0; run < design->repeats[0]; run++) {
		double luck[NOISE_RUNS] = {1, 1};
		if (design->rounds)
			draw_round(design->rounds, seed, luck);
		for (int side = 0; side < 2; side++)
			for (uint32_t function = 0; function < design->functions; function++)
				experiment->times_s[side][run][function] =
					10.0 / (function + 1) * luck[side] *
					(1 + side * (design->common_slowdown +
						     !function * design->slowdown)) *
					(1 + design->noise[side] * normal(seed));
	}
}

static struct rates simulate(struct design design)
{
	static struct experiment experiment;
	uint64_t seed = 7;
	struct rates rates = {0};
	for (int trial = 0; trial < TRIALS; trial++) {
		draw_functions(&design, &seed, &experiment);
		AUTO(comparison_fini) struct comparison comparison;
		comparison_init(&comparison, &experiment);
		const struct table *table = &comparison.table;
		bool any = design.slowdown == 0 && design.common_slowdown == 0 &&
			   change_is_clear(&table->outcomes[1].wall_change);
		for (uint32_t function = 0; function < design.functions; function++) {
			const struct change *change = &table->rows.items[function].cells[1].change;
			double truth_pct =
				100 * (design.common_slowdown + !function * design.slowdown);
			any |= change_is_clear(change) &&
			       (truth_pct == 0 ||
				(truth_pct > 0) != (change->verdict == VERDICT_SLOWER));
			rates.covered +=
				(change->low_pct <= truth_pct && truth_pct <= change->high_pct) /
				(double)(design.functions * TRIALS);
			if (change->verdict != VERDICT_UNTESTED)
				assert_int_equal(change_is_clear(change),
						 change->joint_low_pct > 0 ||
							 change->joint_high_pct < 0);
		}
		rates.any_false_verdict += any / (double)TRIALS;
		rates.found +=
			change_is_clear(&table->rows.items[0].cells[1].change) / (double)TRIALS;
	}
	print_message("false verdicts %.3f, intervals that cover %.4f, found %.3f\n",
		      rates.any_false_verdict, rates.covered, rates.found);
	return rates;
}

/** A rate from few trials may miss its target by chance. */
static double at_least(double rate)
{
	return TRIALS < 100 ? rate - 2 * sqrt(rate * (1 - rate) / TRIALS) : rate;
}

TEST(equal_builds_seldom_get_a_verdict_and_intervals_cover_the_truth)
{
	struct rates rates = simulate((struct design){{5, 5}, {0.02, 0.02}, .functions = 100});
	assert_within(rates.any_false_verdict, at_least(0.01), MOST_FALSE);
	assert_within(rates.covered, at_least(0.945), TRIALS < 100 ? 0.97 : 0.957);
}

TEST(a_slowdown_of_a_tenth_is_found)
{
	assert_within(simulate((struct design){{5, 5}, {0.02, 0.02}, 0.1, .functions = 100}).found,
		      at_least(0.8), 1);
}

TEST(unequal_noise_and_repeats_keep_the_guarantees)
{
	struct rates rates = simulate((struct design){{10, 5}, {0.01, 0.04}, .functions = 100});
	assert_within(rates.covered, at_least(0.94), TRIALS < 100 ? 0.97 : 0.96);
	assert_within(rates.any_false_verdict, 0, MOST_FALSE);
}

TEST(a_change_common_to_all_functions_is_not_hidden)
{
	struct design design = {{12, 12}, {0.02, 0.02}, 0, -0.5, &busy_demo_noise, 6};
	assert_within(simulate(design).found, at_least(0.95), 1);
	// Nor is the one function that stays as it was taken to have changed.
	design.slowdown = 0.5;
	assert_within(simulate(design).any_false_verdict, 0, MOST_FALSE);
}

/** A sweep of four variants, of which the second and fourth have a gain. */
struct replay {
	const struct noise *noise; // NULL for Gaussian noise of 5%
	double gain;
	uint32_t functions;
	uint32_t least_rounds;
	uint32_t most_rounds;
	// One variant may have more noise of its own, or be three times slower in a share of its
	// runs.
	uint32_t odd_variant;
	double odd_noise;
	double odd_slow_share;
};

/** Add rounds as a sweep does, and leave the result in @comparison. */
static void run_until_decided(const struct replay *replay, struct experiment *experiment,
			      struct comparison *comparison)
{
	uint32_t least = replay->least_rounds, most = replay->most_rounds;
	bool is_open[MOST_VARIANTS] = {true, true, true, true};
	double spent = 0;
	for (uint32_t rounds = least;; rounds = interim_test_after(rounds, least, most)) {
		double share = interim_test_share(rounds, least, most, spent);
		spent += share;
		for (uint32_t variant = 0; variant < MOST_VARIANTS; variant++) {
			if (is_open[variant] || !variant) {
				experiment->runs[variant] = rounds;
				experiment->error_shares[variant] = share;
			}
		}
		comparison_init(comparison, experiment);
		bool any_open = false;
		for (uint32_t variant = 0; variant < MOST_VARIANTS; variant++)
			any_open |= is_open[variant] =
				ranking_needs_rounds(&comparison->table, variant);
		if (!any_open || rounds == most)
			return;
		comparison_fini(comparison);
	}
}

static void draw_sweep(const struct replay *replay, uint64_t *seed, struct experiment *experiment)
{
	uint32_t functions = replay->functions ? replay->functions : 1;
	*experiment = (struct experiment){MOST_VARIANTS, functions, .has_rounds = true};
	for (uint32_t round = 0; round < replay->most_rounds; round++) {
		double luck[NOISE_RUNS];
		for (uint32_t variant = 0; variant < MOST_VARIANTS; variant++)
			luck[variant] = exp(0.05 * normal(seed));
		if (replay->noise)
			draw_round(replay->noise, seed, luck);
		luck[replay->odd_variant] *= exp(replay->odd_noise * normal(seed));
		if (random_below(seed, 1000) < 1000 * replay->odd_slow_share)
			luck[replay->odd_variant] *= 3;
		for (uint32_t variant = 0; variant < MOST_VARIANTS; variant++)
			for (uint32_t function = 0; function < functions; function++)
				experiment->times_s[variant][round][function] =
					10.0 / (function + 1) * luck[variant] *
					(1 - variant % 2 * replay->gain) *
					(functions > 1 ? 1 + 0.02 * normal(seed) : 1);
	}
}

/** Whether @variant, whose true change has the sign of @truth, or a function of it is misjudged. */
static bool is_misjudged(const struct table *table, uint32_t variant, double truth)
{
	enum verdict right = truth > 0   ? VERDICT_SLOWER
			     : truth < 0 ? VERDICT_FASTER
					 : VERDICT_UNTESTED;
	const struct change *whole = table_ranked_change(table, variant);
	bool is_wrong = change_is_clear(whole) && whole->verdict != right;
	ARRAY_EACH(row, &table->rows)
		is_wrong |= change_is_clear(&row->cells[variant].change) &&
			    row->cells[variant].change.verdict != right;
	return is_wrong;
}

static struct rates replay(struct replay replay)
{
	static struct experiment experiment;
	uint64_t seed = 11;
	struct rates rates = {0};
	for (int trial = 0; trial < TRIALS; trial++) {
		draw_sweep(&replay, &seed, &experiment);
		AUTO(comparison_fini) struct comparison comparison;
		run_until_decided(&replay, &experiment, &comparison);
		const struct table *table = &comparison.table;
		bool any = false, is_erratic = table->outcomes[0].is_erratic;
		for (uint32_t variant = 1; variant < MOST_VARIANTS; variant++) {
			double truth = -replay.gain * (variant % 2);
			// Over many rounds, slow runs do make a variant slower.
			if (replay.odd_slow_share && replay.most_rounds > replay.least_rounds)
				truth +=
					(variant == replay.odd_variant) - (0 == replay.odd_variant);
			any |= is_misjudged(table, variant, truth);
			is_erratic |= table->outcomes[variant].is_erratic;
			if (variant % 2)
				rates.found += (table_ranked_change(table, variant)->verdict ==
						VERDICT_FASTER) /
					       (2.0 * TRIALS);
		}
		const struct change *lead = &table->outcomes[ranking_closest_rival(table, 0)].lead;
		rates.any_false_verdict += any / (double)TRIALS;
		rates.clear_leads += change_is_clear(lead) / (double)TRIALS;
		rates.erratic += is_erratic / (double)TRIALS;
	}
	print_message(
		"%s, gain %.2f, %u to %u rounds: false verdicts %.3f, found %.3f, erratic %.3f\n",
		replay.noise ? replay.noise->name : "Gaussian", replay.gain, replay.least_rounds,
		replay.most_rounds, rates.any_false_verdict, rates.found, rates.erratic);
	return rates;
}

static const struct noise *const real_noises[] = {&comd_noise, &lulesh_noise, &busy_demo_noise,
						  &busy_lulesh_noise};

// The target itself is 5%.
#define MOST_FALSE_SWEEPS (TRIALS < 100 ? MOST_FALSE : 0.05)

TEST(sweeps_of_equal_builds_seldom_get_a_verdict_under_real_noise)
{
	for (size_t i = 0; i < COUNT_OF(real_noises); i++) {
		struct rates rates = replay((struct replay){.noise = real_noises[i],
							    .functions = 6,
							    .least_rounds = 5,
							    .most_rounds = 20});
		assert_within(rates.any_false_verdict, 0, MOST_FALSE_SWEEPS);
		assert_within(rates.clear_leads, 0, MOST_FALSE_SWEEPS);
		assert_within(rates.erratic, 0, MOST_FALSE_SWEEPS);
	}
}

TEST(one_odd_variant_does_not_raise_the_error_rate)
{
	const struct replay oddities[] = {
		{.odd_noise = 0.1}, {.odd_noise = 0.3}, {.odd_slow_share = 0.2}};
	const uint32_t rounds[][2] = {{3, 3}, {5, 5}, {5, 20}};
	for (size_t i = 0; i < 2 * COUNT_OF(oddities) * COUNT_OF(rounds); i++) {
		struct replay sweep = oddities[i % COUNT_OF(oddities)];
		sweep.odd_variant = i / COUNT_OF(oddities) % 2;
		sweep.least_rounds = rounds[i / COUNT_OF(oddities) / 2][0];
		sweep.most_rounds = rounds[i / COUNT_OF(oddities) / 2][1];
		sweep.functions = 4;
		assert_within(replay(sweep).any_false_verdict, 0, MOST_FALSE_SWEEPS);
	}
}

TEST(few_rounds_find_a_gain_under_real_noise)
{
	const struct replay sweeps[] = {{.gain = 0.23, .least_rounds = 5, .most_rounds = 5},
					{.gain = 0.23, .least_rounds = 3, .most_rounds = 3},
					{.gain = 0.1, .least_rounds = 5, .most_rounds = 5},
					{.gain = 0.1, .least_rounds = 3, .most_rounds = 3},
					{.gain = 0.23, .least_rounds = 5, .most_rounds = 20}};
	const double least_found[][COUNT_OF(sweeps)] = {{0.6, 0.25, 0.1, 0.05, 0.95},
							{0.4, 0.1, 0.03, 0, 0.95},
							{0.35, 0.1, 0, 0, 0.9},
							{0.2, 0.05, 0, 0, 0.6}};
	for (size_t i = 0; i < COUNT_OF(real_noises) * COUNT_OF(sweeps); i++) {
		struct replay sweep = sweeps[i % COUNT_OF(sweeps)];
		sweep.noise = real_noises[i / COUNT_OF(sweeps)];
		struct rates rates = replay(sweep);
		assert_within(rates.found,
			      at_least(least_found[i / COUNT_OF(sweeps)][i % COUNT_OF(sweeps)]), 1);
		assert_within(rates.any_false_verdict, 0, MOST_FALSE_SWEEPS);
		assert_within(rates.clear_leads, 0, MOST_FALSE_SWEEPS); // The two best are equal.
	}
}

TEST(five_rounds_suffice_where_a_ratio_varies_by_a_tenth)
{
	// This is CoMD's real noise, made as small as that.
	double rounds[COUNT_OF(comd_rounds)][NOISE_RUNS], squares = 0;
	for (size_t i = 0; i < COUNT_OF(rounds) * NOISE_RUNS; i++) {
		const double *round = comd_rounds[i / NOISE_RUNS];
		squares += pow(log(round[i % NOISE_RUNS] / round[(i + 1) % NOISE_RUNS]), 2);
	}
	double power = 0.1 / sqrt(squares / comd_noise.count / NOISE_RUNS);
	for (size_t i = 0; i < COUNT_OF(rounds) * NOISE_RUNS; i++)
		rounds[i / NOISE_RUNS][i % NOISE_RUNS] =
			pow(comd_rounds[i / NOISE_RUNS][i % NOISE_RUNS], power);
	struct noise calmer = {"calmer CoMD", (const double(*)[NOISE_RUNS])rounds,
			       COUNT_OF(rounds)};
	struct replay sweep = {.noise = &calmer, .gain = 0.23, .least_rounds = 5, .most_rounds = 5};
	assert_within(replay(sweep).found, at_least(0.8), 1);
}

TEST(an_erratic_variant_is_named_and_does_not_blind_the_others)
{
	struct replay sweep = {.gain = 0.23,
			       .least_rounds = 10,
			       .most_rounds = 10,
			       .odd_variant = 2,
			       .odd_slow_share = 0.3};
	struct rates rates = replay(sweep);
	assert_within(rates.found, at_least(0.95), 1);
	assert_within(rates.erratic, at_least(0.6), 1);
}

RUN_TESTS(CASE(equal_builds_seldom_get_a_verdict_and_intervals_cover_the_truth),
	  CASE(a_slowdown_of_a_tenth_is_found), CASE(unequal_noise_and_repeats_keep_the_guarantees),
	  CASE(a_change_common_to_all_functions_is_not_hidden),
	  CASE(sweeps_of_equal_builds_seldom_get_a_verdict_under_real_noise),
	  CASE(one_odd_variant_does_not_raise_the_error_rate),
	  CASE(few_rounds_find_a_gain_under_real_noise),
	  CASE(five_rounds_suffice_where_a_ratio_varies_by_a_tenth),
	  CASE(an_erratic_variant_is_named_and_does_not_blind_the_others))
