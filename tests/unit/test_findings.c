// The tables of findings, causes and columns, and the search that every rule shares.

#include "base/text.h"
#include "findings/causes.h"
#include "findings/kinds.h"
#include "findings/search.h"
#include "findings/settings.h"
#include "unit.h"

#define VARIANTS 4

static void assert_new_key(struct interner *seen, const char *key)
{
	assert_non_null(key);
	assert_int_equal(interner_find(seen, key), NONE);
	intern(seen, key);
}

static void every_kind_and_column_has_its_own_key(void **state)
{
	AUTO_INTERNER struct interner kinds = {0};
	for (size_t kind = 0; kind < finding_kind_count; kind++) {
		assert_new_key(&kinds, finding_kinds[kind].key);
		assert_non_null(finding_kinds[kind].rule);
	}
	AUTO_INTERNER struct interner columns = {0};
	for (int column = 0; column < FIXED_COLUMNS; column++)
		assert_new_key(&columns, column_table[column].key);
}

static void a_cause_has_evidence_and_a_remedy_or_neither(void **state)
{
	AUTO_INTERNER struct interner keys = {0};
	for (enum cause cause = 0; cause < CAUSES; cause++) {
		const struct cause_entry *entry = &cause_table[cause];
		if (cause != CAUSE_UNKNOWN)
			assert_new_key(&keys, entry->key);
		assert_int_equal(!!entry->remedy + !!entry->spell_remedy, !!entry->evidence);
		for (const char *at = entry->evidence; at && (at = strchr(at, '{'));) {
			size_t length = strcspn(++at, "{}");
			assert_int_equal(at[length], '}');
			assert_true(memchr(at, '|', length) ||
				    is_one_of(at, length, "places time detail"));
		}
	}
}

static void a_compiler_that_is_not_known_gets_no_flags(void **state)
{
	struct hotspot_cell code = {.traits = {.check = "__assert_fail", .dataflow = DATAFLOW_SUM}};
	struct hot_call call = {.callee = "exp"};
	struct remedy_setting setting = {.producer = "Cray C 17", .code = &code, .call = &call};
	for (enum cause cause = 0; cause < CAUSES; cause++) {
		AUTO(remedy_fini) struct remedy remedy = cause_remedy(cause, &setting);
		assert_null(remedy.flags);
		assert_int_equal(!!remedy.text, !!cause_table[cause].evidence);
		assert_true(!remedy.text || !strstr(remedy.text, " -"));
	}
}

static string_list words_in(const char *text)
{
	string_list words = {0};
	AUTO_FREE char *copy = xstrdup(text);
	for (char *rest = copy, *word; (word = strsep(&rest, " ")) && *word;)
		ARRAY_PUSH(&words, xstrdup(word));
	return words;
}

static void a_remedy_is_tried_only_by_a_variant_that_differs_in_nothing_else(void **state)
{
	static const struct {
		const char *remedy, *removed, *added;
		bool is_tried;
	} rows[] = {
		{"-flto", "", "-flto", true},
		{"-flto", "", "", false},
		{"-flto", "", "-flto -ffast-math", false},
		{"-flto", "-O2", "-flto", false},
		{"-O3", "-O2", "-O3", true},
		{"-march=native", "-march=x86-64", "-march=native", true},
		{"-march=native", "-march=haswell", "", false},
		{"-ffinite-math-only -fno-signed-zeros", "", "-fno-signed-zeros", false},
		{"-fcheck=no-all -fno-bounds-check", "-fcheck=all", "", true},
		{"-U_GLIBCXX_ASSERTIONS", "-D_GLIBCXX_ASSERTIONS=1", "", true},
		{" OMP_SCHEDULE=static", "OMP_SCHEDULE=dynamic", "OMP_SCHEDULE=static", true},
	};
	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		AUTO(settings_difference_fini)
		struct settings_difference difference = {.removed = words_in(rows[i].removed),
							 .added = words_in(rows[i].added)};
		assert_int_equal(settings_differ_by(&difference, rows[i].remedy), rows[i].is_tried);
		difference.has_other_compiler = true;
		assert_false(settings_differ_by(&difference, rows[i].remedy));
	}
}

static const double *stakes_s; // by variant

static void offer_stake(struct search *search)
{
	double stake_s = stakes_s[search->variant];
	if (search_is_clear(search, search->variant, stake_s, 0))
		search_offer(search, NULL,
			     (struct finding){.stake_s = stake_s, .text = xstrdup("text")});
}

static void the_variant_with_most_at_stake_is_kept(void **state)
{
	static const struct finding_kind kind = {.key = "test",
						 .rule = offer_stake,
						 .applies = is_worth_tuning,
						 .least = {.seconds = 0.5, .share_of_wall = 0.1}};
	struct variant items[VARIANTS] = {[3].wrong_answer = "it differs"};
	struct outcome outcomes[VARIANTS] = {
		{.wall_s = 1}, {.wall_s = 1}, {.wall_s = 100}, {.wall_s = 1}};
	variant_list variants = {.items = items, .count = VARIANTS};
	struct table table = {.variants = &variants, .outcomes = outcomes};
	static const struct {
		double stakes_s[VARIANTS];
		uint32_t kept;
		uint32_t sharers;
	} cases[] = {
		{{0.6, 0.7, 0, 0}, 1, 2},
		{{0.7, 0.7, 0, 0}, 0, 2},
		{{0.6, 0, 20, 0}, 2, 2},
		{{0.6, 0, 9, 0}, 0, 1},   // The third variant's stake is too small a share of its
					  // run.
		{{0.6, 0, 0, 0.9}, 0, 1}, // The last variant's answer is wrong.
		{{0.4, 0.4, 0, 0}, NONE, 0},
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		AUTO(search_fini) struct search search = {.table = &table};
		stakes_s = cases[i].stakes_s;
		search_kind(&search, &kind);
		assert_int_equal(search.topics.count, cases[i].kept != NONE);
		ARRAY_EACH(topic, &search.topics) {
			assert_int_equal(topic->variant, cases[i].kept);
			assert_near(topic->finding.stake_s, stakes_s[cases[i].kept]);
			assert_int_equal(topic->sharers.count, cases[i].sharers);
		}
	}
}

RUN_TESTS(CASE(every_kind_and_column_has_its_own_key),
	  CASE(a_cause_has_evidence_and_a_remedy_or_neither),
	  CASE(a_compiler_that_is_not_known_gets_no_flags),
	  CASE(a_remedy_is_tried_only_by_a_variant_that_differs_in_nothing_else),
	  CASE(the_variant_with_most_at_stake_is_kept))
