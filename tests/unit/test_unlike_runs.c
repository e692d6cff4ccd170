#include "compare/variants/unlike_runs.h"
#include "unit.h"

TEST(commands_of_repeats_differ_only_by_the_run)
{
	static const struct {
		const char *a, *b, *a_name, *b_name;
		bool are_repeats;
	} rows[] = {
		{"./app 100", "./app 100", "1", "2", true},
		{"./app --seed 1", "./app --seed 2", "1", "2", true},
		{"./app out/009.h5", "./app out/010.h5", "run9", "run10", true},
		{"./app monday/out", "./app tuesday/out", "monday", "tuesday", true},
		{"./app --seed=1", "./app --seed=2", "monday", "tuesday", true},
		{"./app -o /tmp/xK3 5", "./app -o /tmp/b9Qz 5", "1", "2", true},
		{"./app -o /tmp/xK3 5", "./app -o /tmp/b9Qz 6", "1", "2", false},
		{"./app 100", "./app 200", "1", "2", false},
		{"./app 0.1", "./app 0.2", "1", "2", false},
		{"./app 2", "./app 1", "1", "2", false},
		{"./app", "./app --fast", "1", "2", false},
		{"./gcc", "./clang", "gcc", "clang", false},
	};
	for (size_t i = 0; i < COUNT_OF(rows); i++)
		if (commands_are_repeats(rows[i].a, (struct run_label){rows[i].a_name, 1},
					 rows[i].b, (struct run_label){rows[i].b_name, 2}) !=
		    rows[i].are_repeats)
			fail_msg("%s and %s", rows[i].a, rows[i].b);
}

RUN_TESTS(CASE(commands_of_repeats_differ_only_by_the_run))
