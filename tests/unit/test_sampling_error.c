#include "finish/period_sums.h"
#include "finish/short_threads.h"
#include "profile/sampling_error.h"
#include "unit.h"

#include <math.h>

#define MS 1000000

static const struct sample_period steady = {10 * MS, 10 * MS};

TEST(equal_weights_give_the_usual_variances)
{
	assert_near(sampling_variance(steady, 2, 8), 200 * 0.01 * 0.01);
	assert_near(sampling_variance(steady, 2, NAN), 200 * 0.01 * 0.01);
	assert_near(sampling_variance_of_share(steady, 2, 8), 800 * 0.25 * 0.75 * 0.01 * 0.01);
	assert_near(sampling_variance_of_share(steady, 9, 8), 0);
}

/** Sample a run of 40 s, in which a function takes @share of the time from @from_s on. */
static double sample_function(uint64_t *seed, double from_s, double share)
{
	double found_s = 0;
	for (int time_ms = 0, period_ms; time_ms < 40000; time_ms += period_ms) {
		period_ms = time_ms < 8000 ? 10 : time_ms < 16000 ? 20 : time_ms < 32000 ? 40 : 80;
		if (time_ms >= from_s * 1000 && random_below(seed, 1000) < share * 1000)
			found_s += period_ms / 1000.0;
	}
	return found_s;
}

TEST(the_variance_holds_wherever_in_the_run_the_time_lies)
{
	const struct sample_period fallen = {(10 + 20 + 2 * 40 + 80) / 5 * MS, 80 * MS};
	// The number of samples would give 20 ms each, and a quarter of the first row's variance.
	const struct {
		double from_s, share, least_ratio;
	} rows[] = {{32, 0.1, 0.8}, {32, 0.5, 0.45}, {0, 0.5, 0.85}, {0, 0.05, 0.4}};
	uint64_t seed = 1;
	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		const int runs = 1000;
		double part_s = (40 - rows[i].from_s) * rows[i].share, variance = 0;
		for (int run = 0; run < runs; run++)
			variance +=
				pow(sample_function(&seed, rows[i].from_s, rows[i].share) - part_s,
				    2) /
				runs;
		assert_within(variance / sampling_variance_of_share(fallen, part_s, 40),
			      rows[i].least_ratio, 1.1);
		assert_within(variance / sampling_variance(fallen, part_s, 40), 0.2, 1.1);
	}
}

TEST(a_run_has_periods_only_if_some_rate_fell)
{
	struct period_sums sums = {0};
	struct profile_summary summary = {.path_rate_hz = 100};
	period_sums_add(&sums, &(struct thread_summary){.cpu_ns = 3000ull * MS, .samples = 1500},
			100);
	period_sums_add(&sums, &(struct thread_summary){.cpu_ns = 1000 * MS}, 100);
	period_sums_store(&sums, &summary);
	assert_int_equal(summary.flat_period.longest_ns + summary.path_period.longest_ns, 0);
	assert_int_equal(profile_path_period(&summary).longest_ns, 10 * MS);

	period_sums_add(&sums,
			&(struct thread_summary){.cpu_ns = 9000ull * MS,
						 .samples = 1000,
						 .flat_period = {10 * MS, 16 * MS},
						 .path_period = {50 * MS, 80 * MS}},
			100);
	period_sums_store(&sums, &summary);
	assert_int_equal(summary.flat_period.mean_ns, (3 * 2 + 9 * 10) / 12 * MS);
	assert_int_equal(summary.flat_period.longest_ns, 16 * MS);
	assert_int_equal(profile_path_period(&summary).mean_ns, (3 * 10 + 9 * 50) / 12 * MS);
	assert_int_equal(profile_path_period(&summary).longest_ns, 80 * MS);
}

TEST(few_samples_at_a_low_rate_are_no_sign_of_dodging_the_tick)
{
	struct short_threads threads = {.tick_ns = 4 * MS, .period_ns = 2 * MS};
	struct raw_thread thread = {.source = RAW_SOURCE_TIMER,
				    .cpu_ns = 100000ull * MS,
				    .run_queue_ns = 100000ull * MS,
				    .samples = 10000};
	assert_true(short_threads_withhold(&threads, &thread));
	thread.periods =
		(struct raw_periods){.flat = {13 * MS, 16 * MS}, .covered_ns = 80000ull * MS};
	assert_false(short_threads_withhold(&threads, &thread));
	thread.periods.covered_ns /= 2;
	assert_true(short_threads_withhold(&threads, &thread));
}

TEST(a_thread_may_end_a_whole_long_period_after_its_last_sample)
{
	struct raw_thread thread = {
		.source = RAW_SOURCE_PERF_KERNEL, .cpu_ns = 1000, .system_ns = 50};
	assert_int_equal(split_thread_time(&thread, 985, 2).kernel_ns, 13);
	thread.periods.flat = (struct raw_period){12, 16};
	assert_int_equal(split_thread_time(&thread, 985, 2).kernel_ns, 0);
}

RUN_TESTS(CASE(equal_weights_give_the_usual_variances),
	  CASE(the_variance_holds_wherever_in_the_run_the_time_lies),
	  CASE(a_run_has_periods_only_if_some_rate_fell),
	  CASE(few_samples_at_a_low_rate_are_no_sign_of_dodging_the_tick),
	  CASE(a_thread_may_end_a_whole_long_period_after_its_last_sample))
