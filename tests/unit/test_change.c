#include "compare/stats/change.h"
#include "compare/stats/distributions.h"
#include "compare/stats/rounds.h"
#include "unit.h"

#include <math.h>

/** Critical values as the usual tables of t and F print them. */
TEST(distributions_match_published_tables)
{
	const double students[][3] = {{1, 12.706, 318.313}, {2, 4.303, 22.327},
				      {4, 2.776, 7.173},    {8, 2.306, 4.501},
				      {30, 2.042, 3.385},   {100, 1.984, 3.174}};
	for (size_t i = 0; i < COUNT_OF(students); i++) {
		assert_within(student_critical(0.05, students[i][0]) / students[i][1], 0.9997,
			      1.0003);
		assert_within(student_critical(0.002, students[i][0]) / students[i][2], 0.9997,
			      1.0003);
	}
	assert_within(fisher_upper_tail(6.388, 4, 4), 0.04999, 0.05001);
	assert_within(fisher_upper_tail(15.977, 4, 4), 0.009999, 0.010001);
	assert_within(fisher_upper_tail(3.326, 5, 10), 0.04997, 0.05003);
	// With one degree of freedom there is a closed form, which reaches far into the tail.
	assert_within(student_two_tails(1e6, 1) / (2 * atan(1e-6) / M_PI), 0.999999, 1.000001);
	assert_near(student_two_tails(0, 7.5), 1);
	for (int degrees_of_freedom = 1; degrees_of_freedom < 3000; degrees_of_freedom *= 2)
		for (int digits = 1; digits < 20; digits += 3)
			assert_near(student_two_tails(
					    student_critical(pow(10, -digits), degrees_of_freedom),
					    degrees_of_freedom) *
					    pow(10, digits),
				    1);
}

#define SERIES(resolution, ...)                                                                    \
	((struct series){(double[]){__VA_ARGS__},                                                  \
			 sizeof((double[]){__VA_ARGS__}) / sizeof(double), resolution})

static double mean_of(struct series series)
{
	double sum = 0;
	for (uint32_t i = 0; i < series.count; i++)
		sum += series.values[i];
	return sum / series.count;
}

static struct samples samples_of(struct series base, struct series own, bool paired)
{
	return (struct samples){.base = base,
				.own = own,
				.paired = paired,
				.base_mean = mean_of(base),
				.own_mean = mean_of(own)};
}

static const struct criteria usual = {.alpha = 0.03, .precision_pct = DEFAULT_PRECISION_PCT};

static struct change judge(struct series base, struct series own, bool paired)
{
	struct samples samples = samples_of(base, own, paired);
	return change_between(&samples, usual);
}

TEST(single_runs_are_untested)
{
	struct change change = judge(SERIES(0, 2), SERIES(0, 3, 3.1), false);
	assert_near(change.pct, 52.5);
	assert_true(isnan(change.low_pct) && change.verdict == VERDICT_UNTESTED);
}

TEST(a_new_function_has_a_verdict_and_no_percentage)
{
	struct change change = judge(SERIES(0.002, 0, 0, 0), SERIES(0.002, 1, 1.02, 0.98), false);
	assert_near(change.delta, 1);
	assert_true(isnan(change.pct) && isnan(change.high_pct) &&
		    change.verdict == VERDICT_SLOWER);
}

TEST(one_more_sample_in_every_run_is_no_evidence)
{
	for (int paired = 0; paired < 2; paired++) {
		assert_int_equal(judge(SERIES(0.002, 0.01, 0.01, 0.01),
				       SERIES(0.002, 0.012, 0.012, 0.012), paired)
					 .verdict,
				 VERDICT_INCONCLUSIVE);
		assert_int_equal(judge(SERIES(0, 1, 1), SERIES(0, 2, 2), paired).verdict,
				 VERDICT_INCONCLUSIVE);
	}
}

TEST(pairing_sees_through_a_drift)
{
	struct series base = SERIES(0.001, 1, 1.4, 0.9, 1.6, 1.1),
		      own = SERIES(0.001, 0.8, 1.13, 0.71, 1.28, 0.88);
	assert_int_equal(judge(base, own, false).verdict, VERDICT_INCONCLUSIVE);
	struct change change = judge(base, own, true);
	assert_int_equal(change.verdict, VERDICT_FASTER);
	assert_near(change.pct, -20);
	assert_true(change.joint_low_pct < change.low_pct &&
		    change.high_pct < change.joint_high_pct);
}

TEST(no_verdict_goes_against_the_plain_mean)
{
	// In logarithms, this is clearly the quicker.
	double base[40], own[40];
	for (size_t i = 0; i < COUNT_OF(base); i++) {
		base[i] = 1;
		own[i] = i ? 0.7 : 20;
	}
	struct change change = judge((struct series){base, COUNT_OF(base), 0.001},
				     (struct series){own, COUNT_OF(own), 0.001}, true);
	assert_near(change.pct, 18.25);
	assert_true(change.verdict == VERDICT_INCONCLUSIVE && !change.same);
}

TEST(a_negative_metric_has_a_percentage)
{
	struct change change =
		judge(SERIES(0.01, -10, -10.1, -9.9), SERIES(0.01, -5, -5.1, -4.9), true);
	assert_near(change.pct, 50);
	assert_true(change.verdict == VERDICT_SLOWER && change.joint_low_pct > 40);
}

TEST(pooling_gives_the_residual_variance_of_a_block_design)
{
	// The residuals form a Latin square, so the variances are alike. Their squares add up to 6.
	const double *const variants[] = {(double[]){11, 19, 30}, (double[]){12, 23, 31},
					  (double[]){4, 15, 26}};
	struct variance variance = pooled_variance(variants, 3, 3);
	assert_near(variance.degrees_of_freedom, 4);
	assert_near(variance.value, 2 * 6.0 / 4);
}

TEST(other_variants_narrow_an_interval_unless_they_are_erratic)
{
	struct samples samples =
		samples_of(SERIES(0.001, 1.04, 0.95, 1.01), SERIES(0.001, 0.57, 0.62, 0.60), true);
	struct change alone = change_between(&samples, usual);
	samples.others[samples.other_count++] = (double[]){0.63, 0.58, 0.57};
	samples.others[samples.other_count++] = (double[]){0.59, 0.56, 0.64};
	struct change pooled = change_between(&samples, usual);
	assert_near(pooled.degrees_of_freedom, 6);
	assert_true(pooled.joint_high_pct < alone.joint_high_pct - 10);
	samples.others[samples.other_count++] = (double[]){0.6, 1.9, 0.6};
	assert_near(change_between(&samples, usual).joint_high_pct, pooled.joint_high_pct);
}

TEST(no_interval_of_a_time_passes_minus_100_percent)
{
	struct change change =
		judge(SERIES(0.001, 0.02, 0.001, 0.03), SERIES(0.001, 0, 0.004, 0), true);
	assert_near(change.low_pct, -100);
	assert_near(change.joint_low_pct, -100);
}

TEST(a_change_is_the_same_or_has_rounds_to_go)
{
	struct series base = SERIES(0.001, 10, 10, 10, 10);
	struct change same = judge(base, SERIES(0.001, 10.01, 9.98, 10.02, 10), true);
	assert_true(same.same && !change_is_undecided(&same));
	struct change near = judge(base, SERIES(0.001, 9, 9.9, 8.6, 9.5), true),
		      far = judge(base, SERIES(0.001, 9.5, 10.4, 9.1, 10), true);
	assert_true(change_is_undecided(&near) && change_is_undecided(&far));
	assert_within(change_rounds_needed(&near, 4, usual), 2, 8);
	assert_within(change_rounds_needed(&far, 4, usual), 25, 70);
}

/** How many pairs the runs make that started in the order of @turns, such as "abab". */
static uint32_t count_pairs(const char *turns)
{
	struct run_stamp stamps[2][16];
	uint32_t counts[2] = {0};
	for (uint32_t i = 0; turns[i]; i++)
		stamps[turns[i] - 'a'][counts[turns[i] - 'a']++] = (struct run_stamp){0, i + 1};
	AUTO_ARRAY pair_list pairs = {0};
	rounds_pair(stamps[0], counts[0], stamps[1], counts[1], &pairs);
	return pairs.count;
}

TEST(runs_pair_up_only_if_they_take_turns)
{
	assert_int_equal(count_pairs("abababab"), 4);
	assert_int_equal(count_pairs("abbabaab"), 4);
	assert_int_equal(count_pairs("abaabab"), 3);
	assert_int_equal(count_pairs("aaaabbbb"), 0);
	assert_int_equal(count_pairs("aabbbbaa"), 0);
}

TEST(only_slow_runs_are_disturbed)
{
	bool disturbed[7] = {0};
	const double values[] = {1, 1.02, 1.7, 0.99, 0.6, NAN, 1.01};
	rounds_find_disturbed(values, 7, usual_value_of(values, 7), 0.001, false, disturbed);
	assert_memory_equal(disturbed, ((bool[7]){[2] = true}), sizeof disturbed);
}

TEST(interim_tests_never_spend_the_whole_error_rate)
{
	double spent = 0;
	uint32_t tested_rounds = 5;
	for (uint32_t most = 20; most < 200; most *= 2) { // The sweep is extended again and again.
		for (; tested_rounds < most;
		     tested_rounds = interim_test_after(tested_rounds, 5, most))
			spent += interim_test_share(tested_rounds, 5, most, spent);
		spent += interim_test_share(tested_rounds, 5, most, spent);
		assert_within(spent, 0.8, 0.9999);
		tested_rounds = interim_test_after(tested_rounds, 5, 2 * most);
	}
}

RUN_TESTS(CASE(distributions_match_published_tables), CASE(single_runs_are_untested),
	  CASE(a_new_function_has_a_verdict_and_no_percentage),
	  CASE(one_more_sample_in_every_run_is_no_evidence), CASE(pairing_sees_through_a_drift),
	  CASE(no_verdict_goes_against_the_plain_mean), CASE(a_negative_metric_has_a_percentage),
	  CASE(pooling_gives_the_residual_variance_of_a_block_design),
	  CASE(other_variants_narrow_an_interval_unless_they_are_erratic),
	  CASE(no_interval_of_a_time_passes_minus_100_percent),
	  CASE(a_change_is_the_same_or_has_rounds_to_go),
	  CASE(runs_pair_up_only_if_they_take_turns), CASE(only_slow_runs_are_disturbed),
	  CASE(interim_tests_never_spend_the_whole_error_rate))
