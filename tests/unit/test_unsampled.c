#include "compare/notes.h"
#include "finish/completeness.h"
#include "finish/unsampled.h"
#include "names/category.h"
#include "unit.h"

TEST(gap_is_kernel_time_as_far_as_system_time_explains_it)
{
	struct raw_thread thread = {.source = RAW_SOURCE_PERF_USER,
				    .cpu_ns = 1000,
				    .early_ns = 10,
				    .system_ns = 300,
				    .lost_ns = 40};
	struct time_split split = split_thread_time(&thread, 500, 20);
	assert_int_equal(split.kernel_ns, 300);
	assert_memory_equal(split.gap_ns,
			    ((uint64_t[GAPS]){[GAP_START] = 10,
					      [GAP_SHORT_THREAD] = 20,
					      [GAP_LOST] = 40,
					      [GAP_OTHER] = 130}),
			    sizeof split.gap_ns);
	assert_int_equal(split_thread_time(&thread, 900, 20).kernel_ns, 50);
	thread.source = RAW_SOURCE_TIMER;
	assert_int_equal(split_thread_time(&thread, 500, 20).kernel_ns, 0);
}

TEST(time_is_conserved_whatever_the_counts)
{
	uint64_t seed = 3;
	for (int i = 0; i < 10000; i++) {
		struct raw_thread thread = {.source = random_below(&seed, RAW_SOURCE_TIMER + 1)};
		uint64_t *totals[] = {&thread.cpu_ns, &thread.early_ns, &thread.system_ns,
				      &thread.lost_ns};
		for (size_t j = 0; j < COUNT_OF(totals); j++)
			*totals[j] = random_below(&seed, j ? 300000 : 1000000);
		uint64_t sampled_ns = random_below(&seed, 1000000);
		struct time_split split = split_thread_time(&thread, sampled_ns, 2000);
		uint64_t sum_ns = (uint64_t)((double)sampled_ns * split.scale) + split.kernel_ns;
		for (int gap = 0; gap < GAPS; gap++)
			sum_ns += split.gap_ns[gap];
		assert_int_equal(sum_ns, thread.cpu_ns);
	}
}

TEST(reasons_are_given_past_one_percent)
{
	AUTO(warning_list_fini) warning_list warnings = {0};
	unsampled_warn((uint64_t[GAPS]){[GAP_LOST] = 10}, 1000, &warnings);
	assert_int_equal(warnings.count, 0);
	unsampled_warn((uint64_t[GAPS]){[GAP_LOST] = 11}, 1000, &warnings);
	assert_non_null(strstr(warnings.items[0].cause, "1.1% in samples that were lost"));
}

TEST(ranks_are_listed_as_ranges)
{
	assert_owned_equal(ranks_describe(&(index_list){(uint32_t[]){3}, 1, 1}), "rank 3");
	assert_owned_equal(ranks_describe(&(index_list){(uint32_t[]){0, 1, 2, 7, 9, 10}, 6, 6}),
			   "ranks 0-2, 7, 9-10");
}

TEST(services_belong_to_the_library_that_asked)
{
	assert_int_equal(category_within(CATEGORY_MPI, CATEGORY_MEMORY), CATEGORY_MPI);
	assert_int_equal(category_within(CATEGORY_OPENMP, CATEGORY_SYSTEM), CATEGORY_OPENMP);
	assert_int_equal(category_within(CATEGORY_OPENMP, CATEGORY_APPLICATION),
			 CATEGORY_APPLICATION);
	assert_int_equal(category_within(CATEGORY_APPLICATION, CATEGORY_MEMORY), CATEGORY_MEMORY);
}

TEST(unsampled_time_is_told_where_it_could_mislead)
{
	static const struct {
		double total_s, unsampled_pct, hottest_pct, explained_s;
		bool is_told;
	} cases[] = {
		{0.5, 8, 60, 0, false}, {0.2, 15, 60, 0, false},   {100, 8, 60, 0, false},
		{100, 15, 60, 0, true}, {0.2, 30, 20, 0, true},    {0.2, 6, 5, 0, false},
		{10, 5, 60, 0.4, true}, {0.5, 5, 60, 0.01, false},
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		double pct = cases[i].unsampled_pct;
		struct cell cells[] = {
			{.present = true, .values = {[COLUMN_COVERAGE] = cases[i].hottest_pct}},
			{.present = true,
			 .values = {[COLUMN_COVERAGE] = pct,
				    [COLUMN_TIME] = cases[i].total_s * pct / 100}}};
		struct table_row rows[] = {
			{.id.name = "hot", .label = "hot", .cells = &cells[0]},
			{.id.name = NAME_UNSAMPLED, .label = NAME_UNSAMPLED, .cells = &cells[1]}};
		struct reason reason = {rows[1].label, cases[i].explained_s};
		struct outcome outcome = {
			.reasons = {.items = &reason, .count = reason.delta_s > 0}};
		struct table table = {.variants = &(variant_list){.count = 1},
				      .rows = {.items = rows, .count = COUNT_OF(rows)},
				      .outcomes = &outcome};
		if ((notes_relevance(&table, &(struct warning){.kind = "unsampled"}) !=
		     RELEVANT_TO_NOTHING) != cases[i].is_told)
			fail_msg("case %zu", i);
	}
}

RUN_TESTS(CASE(unsampled_time_is_told_where_it_could_mislead),
	  CASE(gap_is_kernel_time_as_far_as_system_time_explains_it),
	  CASE(time_is_conserved_whatever_the_counts), CASE(reasons_are_given_past_one_percent),
	  CASE(ranks_are_listed_as_ranges), CASE(services_belong_to_the_library_that_asked))
