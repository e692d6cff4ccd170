#include "finish/launches.h"
#include "unit.h"

#include <time.h>

static void add(struct survey *survey, const char *launch, int64_t rank, int64_t size,
		const char *ranks)
{
	if (!survey->hosts.count)
		ARRAY_PUSH(&survey->hosts, (struct survey_host){.name = "node"});
	struct survey_process process = {
		.selected = true,
		.rank = rank,
		.size = size,
		.launch = intern(&survey->strings, launch),
		.recording = intern(&survey->strings, "1"),
		.program = "/home/solver",
		.ranks = ranks,
		.end = RAW_END_EXIT,
	};
	ARRAY_PUSH(&survey->processes, process);
}

/** All the warnings, a line each. */
static char *check(const struct survey *survey)
{
	AUTO(string_list_fini) string_list warnings = {0};
	bool whole = launches_check(survey, &warnings);
	assert_int_equal(whole, !warnings.count);
	struct buffer text = {0};
	ARRAY_EACH(warning, &warnings)
		buffer_format(&text, "%s\n", *warning);
	return buffer_take(&text);
}

TEST(only_chosen_ranks_can_be_missing)
{
	AUTO_SURVEY struct survey survey = {0};
	for (int64_t rank = 9; rank > 0; rank -= 3)
		add(&survey, "a", rank, 12, "8-99,3,2-6,200");
	AUTO_FREE char *text = check(&survey);
	assert_non_null(strstr(text, "ranks 2, 4-5, 8, 10-11 of 12 missing. Only node wrote"));
}

TEST(children_and_orphans_make_no_launch)
{
	AUTO_SURVEY struct survey survey = {0};
	add(&survey, "a", 0, 2, "");
	add(&survey, "a", 1, 2, "");
	add(&survey, "a", 0, 2, "");
	add(&survey, "", 0, 2, "");
	assert_owned_equal(check(&survey), "");
}

TEST(cost_follows_the_files_and_not_the_sizes)
{
	AUTO_SURVEY struct survey survey = {0};
	for (int64_t rank = 0; rank < 100000; rank++)
		add(&survey, "large", rank, 100000, "");
	for (int launch = 0; launch < 1000; launch++) {
		AUTO_FREE char *name = xformat("%d", launch);
		for (int64_t rank = 0; rank < 100; rank++)
			add(&survey, name, rank, launch % 2 ? 100 : INT32_MAX, "");
	}
	clock_t start = clock();
	AUTO_FREE char *text = check(&survey);
	assert_true(clock() - start < 2 * CLOCKS_PER_SEC);
	assert_non_null(strstr(text, "ranks 100-2147483646 of 2147483647 missing from a launch"));
	assert_non_null(strstr(text, "missing from 500 of the 1001 launches"));
}

RUN_TESTS(CASE(only_chosen_ranks_can_be_missing), CASE(children_and_orphans_make_no_launch),
	  CASE(cost_follows_the_files_and_not_the_sizes))
