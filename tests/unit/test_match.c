#include "compare/match/lines.h"
#include "compare/match/match.h"
#include "unit.h"

#define VARIANTS 4
#define FUNCTIONS 24

static const char *pick(uint64_t *seed, const char *const *choices, size_t count)
{
	return choices[random_below(seed, (uint32_t)count)];
}

/** Few names, so that clones, regions and namesakes collide in every way. */
static void invent_profile(struct profile *profile, uint64_t *seed)
{
	static const char *const stems[] = {"f",
					    "g",
					    "f_",
					    "m_f_",
					    "__m_MOD_f",
					    "_QMmPf",
					    "_QMmFgPf",
					    "_Z1fi",
					    "",
					    "_ZZ1fiENKUliE_clEi",
					    "_ZZ1fiENK3$_0clEi",
					    "_ZZ1fiENK3$_1clEi"};
	static const char *const suffixes[] = {"",           "",           "",
					       ".cold",      ".1",         ".lto_priv.0",
					       "._omp_fn.0", "._omp_fn.1", ".omp_outlined",
					       "..omp_par"};
	static const char *const files[] = {NULL, NULL, "/x/a.c", "/x/b.c", "/x/y/a.c"};
	static const char *const libraries[] = {"libc.so.6", "libc-2.28.so"};
	struct interner *strings = &profile->strings;
	ARRAY_PUSH(&profile->modules,
		   (struct profile_module){MODULE_BINARY, "a.out",
					   intern_format(strings, "%u", random_below(seed, NONE)),
					   true, NULL});
	ARRAY_PUSH(
		&profile->modules,
		(struct profile_module){MODULE_LIBRARY, pick(seed, libraries, 2), "", false, NULL});
	ARRAY_PUSH(&profile->units, (struct profile_unit){0, pick(seed, files + 2, 3), NULL});

	for (uint32_t i = 0; i < FUNCTIONS; i++) {
		struct profile_function function = {
			.module = random_below(seed, 8) == 0, .address = 16 * i, .size = 16};
		function.kind = random_below(seed, 4) ? FUNCTION_SYMBOL : FUNCTION_INLINED;
		const char *stem = pick(seed, stems, COUNT_OF(stems));
		function.name = intern_format(strings, "%s%s", stem,
					      pick(seed, suffixes, COUNT_OF(suffixes)));
		function.local = random_below(seed, 2);
		function.language = random_below(seed, LANGUAGES);
		function.unit = pick(seed, files, COUNT_OF(files));
		function.file = pick(seed, files, COUNT_OF(files));
		function.line = function.file ? 1 + random_below(seed, 4) : 0;
		function.signature =
			function.file && random_below(seed, 2) ? intern(strings, stem) : NULL;
		function.parent = random_below(seed, 3) ? NONE : random_below(seed, FUNCTIONS);
		ARRAY_PUSH(&profile->functions, function);
		uint32_t outer =
			function.kind == FUNCTION_INLINED && i ? random_below(seed, i) : NONE;
		ARRAY_PUSH(&profile->frames,
			   (struct profile_frame){i, outer,
						  .self_ns = random_below(seed, 3)
								     ? 1u << random_below(seed, 12)
								     : 0});
	}
}

/** Each row as a line with its name and each variant's time, sorted. Checks that no time is lost.
 */
static char *describe(const struct profile *profiles, const uint32_t *order,
		      const struct match_options *options)
{
	struct match_input inputs[VARIANTS];
	for (uint32_t i = 0; i < VARIANTS; i++)
		inputs[order[i]] = (struct match_input){&profiles[i], NULL};
	AUTO(match_fini) struct match match;
	match_init(&match, inputs, VARIANTS, options);

	AUTO_FREE uint64_t(*row_ns)[VARIANTS] = xcalloc(match.rows.count, sizeof *row_ns);
	for (uint32_t i = 0; i < VARIANTS; i++) {
		uint64_t left_ns = 0;
		for (uint32_t frame = 0; frame < FUNCTIONS; frame++) {
			uint32_t row = match.placements[order[i]][frame].row;
			left_ns += profiles[i].frames.items[frame].self_ns;
			if (row < match.rows.count)
				row_ns[row][i] += profiles[i].frames.items[frame].self_ns;
		}
		for (uint32_t row = 0; row < match.rows.count; row++)
			left_ns -= row_ns[row][i];
		assert_int_equal(left_ns, 0);
	}

	AUTO(string_list_fini) string_list lines = {0};
	for (uint32_t row = 0; row < match.rows.count; row++) {
		const struct match_row *id = &match.rows.items[row];
		struct buffer line = {0};
		buffer_format(&line, "%s %s %s:%u", id->name, id->module, id->file ? id->file : "",
			      id->line);
		for (uint32_t i = 0; i < VARIANTS; i++)
			buffer_format(&line, " %llu", (unsigned long long)row_ns[row][i]);
		ARRAY_PUSH(&lines, buffer_take(&line));
	}
	string_list_sort(&lines);
	struct buffer all = {0};
	ARRAY_EACH(line, &lines)
		buffer_format(&all, "%s\n", *line);
	return buffer_take(&all);
}

TEST(matching_conserves_time_and_ignores_the_order)
{
	const uint64_t rounds = getenv("EMULATED") ? 36 : 600;
	for (uint64_t round = 0; round < rounds; round++) {
		uint64_t seed = round;
		struct profile profiles[VARIANTS] = {0};
		uint32_t order[VARIANTS] = {0};
		for (uint32_t i = 0; i < VARIANTS; i++) {
			invent_profile(&profiles[i], &seed);
			uint32_t other = random_below(&seed, i + 1);
			order[i] = order[other];
			order[other] = i;
		}
		struct match_options options = {round % 4 ? MATCH_SOURCE : MATCH_SYMBOL,
						.inlining = round % 3};
		AUTO_FREE char *straight = describe(profiles, (uint32_t[]){0, 1, 2, 3}, &options);
		AUTO_FREE char *shuffled = describe(profiles, order, &options);
		size_t same = 0;
		while (straight[same] && straight[same] == shuffled[same])
			same++;
		while (straight[same] != shuffled[same] && same && straight[same - 1] != '\n')
			same--;
		if (strcmp(straight, shuffled) != 0)
			fail_msg("seed %d:\n%.200s\nagainst\n%.200s", (int)round, straight + same,
				 shuffled + same);
		for (uint32_t i = 0; i < VARIANTS; i++)
			profile_fini(&profiles[i]);
	}
}

#define LINES(...)                                                                                 \
	{                                                                                          \
		.lines = {                                                                         \
			(uint32_t[]){__VA_ARGS__},                                                 \
			sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t),                      \
			0                                                                          \
		}                                                                                  \
	}

TEST(regions_line_up_only_on_evidence)
{
	assert_int_equal(
		lines_align((struct line_set[]){LINES(10, 20), LINES(20), {.partial = false}}, 3),
		ALIGN_LINE);
	assert_int_equal(lines_align((struct line_set[]){LINES(10, 20), LINES(20, 31)}, 2),
			 ALIGN_ORDER);
	// One put in at the top pushes the others onto lines that had one.
	struct line_set sets[] = {LINES(3, 5), LINES(3, 5, 7)};
	assert_int_equal(lines_align(sets, 2), ALIGN_NONE);
	sets[0].partial = true;
	assert_int_equal(lines_align(sets, 2), ALIGN_LINE);
}

static uint32_t rows_for(struct profile_function a, struct profile_function b)
{
	struct profile_module module = {MODULE_BINARY, "a.out", "", false, NULL};
	struct profile_frame frame = {0, NONE, 0, 1, false};
	a.parent = b.parent = NONE;
	struct profile first = {
		.modules = {&module, 1, 1}, .functions = {&a, 1, 1}, .frames = {&frame, 1, 1}};
	struct profile second = first;
	second.functions.items = &b;
	AUTO(match_fini) struct match match;
	match_init(&match, (struct match_input[]){{&first, NULL}, {&second, NULL}}, 2,
		   &(struct match_options){0});
	return match.rows.count;
}

TEST(ambiguous_fortran_names_need_a_witness)
{
	struct profile_function nvidia = {.name = "hydro_advect_"},
				gfortran = {.name = "__hydro_MOD_advect"};
	assert_int_equal(rows_for(nvidia, gfortran), 1);
	nvidia.language = LANGUAGE_FORTRAN;
	assert_int_equal(rows_for(nvidia, gfortran), 1);
	nvidia.language = LANGUAGE_C;
	assert_int_equal(rows_for(nvidia, gfortran), 2);
}

TEST(names_that_only_look_alike_stay_apart)
{
	struct profile_function contained = {.name = "init.0", .language = LANGUAGE_FORTRAN};
	assert_int_equal(rows_for(contained, (struct profile_function){.name = "_QMmPinit"}), 2);
	assert_int_equal(rows_for(contained, (struct profile_function){.name = "_QFsolvePinit"}),
			 1);
	struct profile_function longer = {.name = "ext__", .language = LANGUAGE_FORTRAN};
	assert_int_equal(rows_for(longer, (struct profile_function){.name = "ext_"}), 2);
	struct profile_function c = {
		.name = "a_mp_b_", .language = LANGUAGE_C, .signature = "a_mp_b_"};
	assert_int_equal(rows_for(c, (struct profile_function){.name = "a_mp_b_"}), 1);
}

TEST(namesakes_sampled_in_different_variants_stay_apart)
{
	struct profile_function a = {.name = "helper", .local = true, .unit = "a.c"}, b = a;
	assert_int_equal(rows_for(a, b), 1);
	b.unit = "b.c";
	assert_int_equal(rows_for(a, b), 2);
}

RUN_TESTS(CASE(matching_conserves_time_and_ignores_the_order),
	  CASE(regions_line_up_only_on_evidence), CASE(ambiguous_fortran_names_need_a_witness),
	  CASE(names_that_only_look_alike_stay_apart),
	  CASE(namesakes_sampled_in_different_variants_stay_apart))
