#include "finish/time_axis.h"
#include "measures/patterns.h"
#include "profile/steps.h"
#include "sigsafe/slices.h"
#include "unit.h"

#include <math.h>

#define MS 1000000ull

TEST(any_long_run_has_from_100_to_250_steps)
{
	assert_int_equal(steps_choose_ns(2000 * MS), 20 * MS);
	for (uint64_t length_ns = 2000 * MS; length_ns < 1000000000 * MS;
	     length_ns += length_ns / 7)
		assert_within((double)length_ns / (double)steps_choose_ns(length_ns), 100,
			      MAX_STEPS);
}

TEST(packing_keeps_the_share_of_any_stretch)
{
	uint64_t seed = 1;
	int64_t values[MAX_STEPS] = {1000000};
	double total = (double)values[0], shares[MAX_STEPS];
	for (uint32_t step = 1; step < MAX_STEPS; step++)
		total += (double)(values[step] = random_below(&seed, 3000));
	AUTO_BUFFER struct buffer packed = {0};
	steps_pack(values, MAX_STEPS, 127, &packed);
	assert_true(steps_unpack(cursor_over(&packed), MAX_STEPS, shares));
	double miss = 0;
	for (uint32_t step = 0; step < MAX_STEPS; step++)
		assert_within(miss += shares[step] - (double)values[step] / total, -0.006, 0.006);
	assert_false(steps_unpack(cursor_over(&packed), 10, shares));
}

TEST(no_slice_spans_a_sleep)
{
	static struct slices slices;
	slices_start(&slices, 0, 0, 0);
	slices_advance(&slices, 10 * MS, 10 * MS, 10 * MS);
	slices_add(&slices, 3, 10 * MS);
	slices_advance(&slices, 520 * MS, 20 * MS, 520 * MS);
	slices_add(&slices, 3, 4 * MS);
	slices_add(&slices, 3, 6 * MS);
	slices_settle(&slices, 900 * MS, 25 * MS);
	assert_int_equal(slices.count, 1);
	assert_int_equal(slices.entry_count, 2);
	assert_int_equal(slices.list[0].end_ns, 10 * MS);
	assert_int_equal(slices.list[1].begin_ns, 510 * MS);
	assert_int_equal(slices.list[1].end_ns, 525 * MS);
	assert_int_equal(slices.list[1].cpu_ns, 15 * MS);
}

/** Two hosts with a rank each, which end together. The second starts @late_ms after the first. */
static struct time_axis align(uint64_t late_ms, uint64_t clock_ahead_ms)
{
	AUTO_PROCESSES struct processes processes = {0};
	const uint64_t boots_ms[] = {5000, 700000}, date_ms = 1700000000000;
	for (uint32_t host = 0; host < 2; host++) {
		uint64_t start_ns = (boots_ms[host] + host * late_ms) * MS,
			 end_ns = (boots_ms[host] + 4000) * MS;
		ARRAY_PUSH(&processes.hosts, (struct host){.start_ns = start_ns, .end_ns = end_ns});
		ARRAY_PUSH(&processes.all,
			   (struct process){
				   .selected = true,
				   .host = host,
				   .rank = host,
				   .end = RAW_END_EXIT,
				   .start_ns = start_ns,
				   .date_ns = (date_ms + host * (late_ms + clock_ahead_ms)) * MS});
	}
	struct time_axis axis;
	time_axis_init(&axis, &processes);
	assert_int_equal(axis.length_ns, 4000 * MS);
	assert_int_equal(axis.origins_ns[0], boots_ms[0] * MS);
	assert_int_equal(axis.origins_ns[1], boots_ms[1] * MS);
	time_axis_fini(&axis);
	return axis;
}

TEST(a_late_host_stays_late_and_a_wrong_clock_is_corrected)
{
	assert_int_equal(align(600, 0).shift_ns, 0);
	assert_int_equal(align(600, 0).error_ns, 0);
	assert_int_equal(align(30, 7000).shift_ns, 7000 * MS);
	assert_int_equal(align(30, 7000).error_ns, 30 * MS);
}

/**
 * How many of 200 sampled runs show a slowdown, if a function's share goes from 0 to 40% evenly
 * between the steps @from and @to of 100.
 */
static uint32_t count_slowdowns(double from, double to, uint32_t samples_per_step)
{
	uint64_t seed = 1;
	uint32_t found = 0;
	for (int run = 0; run < 200; run++) {
		double lines[2][MAX_STEPS] = {0};
		struct run_timeline timeline = {.end = 100,
						.step_s = 1,
						.end_s = 100,
						.samples_per_step = samples_per_step,
						.rows = (double *[]){lines[0], lines[1]}};
		for (uint32_t step = 0; step < timeline.end; step++) {
			double per_mille = 400 * fmin(fmax((step - from) / (to - from), 0), 1);
			for (uint32_t sample = 0; sample < samples_per_step; sample++)
				lines[random_below(&seed, 1000) < per_mille][step] +=
					1.0 / samples_per_step;
			timeline.total_s[step] = 1;
		}
		struct table table = {
			.variants = &(variant_list){0},
			.rows = {.items = (struct table_row[]){{.number = 0}, {.number = 1}},
				 .count = 2}};
		struct pattern patterns[PATTERN_KINDS] = {0};
		patterns_find(patterns, &timeline, &table, (bool[]){true, true}, 0);
		found += patterns[PATTERN_SLOWDOWN].stake_s > 0;
	}
	return found;
}

TEST(a_new_phase_is_no_slowdown_however_few_the_samples)
{
	for (uint32_t samples = 3; samples < 100; samples *= 3)
		assert_within(count_slowdowns(28, 29, samples), 0, 2);
	assert_within(count_slowdowns(0, 100, 50), 190, 200);
}

/** The stalls of a run of 100 s that is idle for 6 s in every 20 s. */
static struct pattern find_stalls(double no_cpu_s)
{
	double line[MAX_STEPS] = {0};
	struct run_timeline timeline = {.end = 100,
					.step_s = 1,
					.end_s = 100,
					.samples_per_step = 50,
					.rows = (double *[]){line}};
	for (uint32_t step = 0; step < timeline.end; step++)
		timeline.total_s[step] = line[step] = step % 20 < 7 || step % 20 >= 13;
	struct table table = {.variants = &(variant_list){0},
			      .rows = {.items = (struct table_row[]){{.number = 0}}, .count = 1}};
	struct pattern patterns[PATTERN_KINDS] = {0};
	patterns_find(patterns, &timeline, &table, (bool[]){true}, no_cpu_s);
	return patterns[PATTERN_STALL];
}

TEST(stalls_are_told_unless_others_took_the_cpu)
{
	struct pattern stalls = find_stalls(0);
	assert_int_equal(stalls.count, 5);
	assert_within(stalls.period_s, 19.99, 20.01);
	assert_within(stalls.stake_s, 29.99, 30.01);
	assert_int_equal(find_stalls(30).count, 0);
}

RUN_TESTS(CASE(stalls_are_told_unless_others_took_the_cpu),
	  CASE(a_new_phase_is_no_slowdown_however_few_the_samples),
	  CASE(any_long_run_has_from_100_to_250_steps),
	  CASE(packing_keeps_the_share_of_any_stretch), CASE(no_slice_spans_a_sleep),
	  CASE(a_late_host_stays_late_and_a_wrong_clock_is_corrected))
