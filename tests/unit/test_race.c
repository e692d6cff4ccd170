// The search's decisions, driven by simulated programs whose best build is known.

#include "compare/stats/change.h"
#include "compare/stats/distributions.h"
#include "compare/stats/rounds.h"
#include "noise.h"
#include "tune/bisect.h"
#include "tune/race.h"
#include "unit.h"

#include <math.h>

enum {
	LEVEL,
	TARGET,
	COMPILER,
	FAST_MATHS,
	MALLOC,
	ALLOCATOR,
	LTO,
	UNROLL,
	WIDE,
	NARROW,
	SCALAR,
	HUGE_PAGES,
	BINDING,
	TWEAKS
};

#define BIT(tweak) ((tweak_set)1 << (tweak))
#define WIDTHS (BIT(WIDE) | BIT(NARROW) | BIT(SCALAR))

/** A simulated program, and the machine that it runs on. */
struct program {
	struct workbench bench;
	struct field field;
	uint64_t seed;
	double noise;                 // of a run, unless it has `recorded` noise
	const struct noise *recorded; // or NULL
	double effects[TWEAKS];
	double start_effect;
	bool maths_needs_level; // Fast maths gains nothing without the level.
	bool cures_overlap;     // MALLOC and ALLOCATOR gain no more together than apart.
	tweak_set inert;        // These change no code.
	tweak_set failing;
	uint64_t fragile_files; // Fast maths gives a wrong answer in these.
	bool link_is_fragile;
	uint32_t most_runs; // or 0
	uint32_t runs;
	uint32_t rounds;
	uint32_t drawn;
};

static double uniform(struct program *program)
{
	return (random_below(&program->seed, 1 << 30) + 0.5) / (1 << 30);
}

static double normal(struct program *program)
{
	double radius = sqrt(-2 * log(uniform(program)));
	return radius * cos(2 * M_PI * uniform(program));
}

static double draw_noise(struct program *program)
{
	if (!program->recorded)
		return program->noise * normal(program);
	uint32_t at = program->drawn++ % (program->recorded->count * NOISE_RUNS);
	return log(program->recorded->rounds[at / NOISE_RUNS][at % NOISE_RUNS]);
}

static double true_cost(const struct program *program, uint32_t start, tweak_set tweaks)
{
	if (program->maths_needs_level && !(tweaks & BIT(LEVEL)))
		tweaks &= ~BIT(FAST_MATHS);
	if (program->cures_overlap && tweaks & BIT(MALLOC))
		tweaks &= ~BIT(ALLOCATOR);
	double cost = start ? program->start_effect : 0;
	EACH_TWEAK(tweak, tweaks)
	cost += program->effects[tweak];
	return cost;
}

static uint64_t spared_files(const struct candidate *candidate)
{
	uint64_t files = 0;
	ARRAY_EACH(exception, &candidate->exceptions)
		files |= (uint64_t)1 << exception->file;
	return files;
}

static tweak_set applicable(struct workbench *bench, uint32_t start, tweak_set tweaks)
{
	return tweaks;
}

static bool affords(struct workbench *bench, uint32_t builds, uint32_t runs)
{
	const struct program *program = (struct program *)bench;
	return !program->most_runs || program->runs + runs <= program->most_runs;
}

static tweak_set code_of(const struct program *program, tweak_set tweaks)
{
	bool level_matters = program->maths_needs_level && tweaks & BIT(FAST_MATHS);
	return tweaks & ~(program->inert & ~(level_matters ? BIT(LEVEL) : 0));
}

static struct error *build(struct workbench *bench, const index_list *indexes)
{
	struct program *program = (struct program *)bench;
	struct candidate *all = program->field.candidates.items;
	ARRAY_EACH(index, indexes) {
		struct candidate *own = &all[*index];
		assert_int_equal(own->state, CANDIDATE_PLANNED);
		for (uint32_t other = program->field.candidates.count; other--;)
			if (all[other].state != CANDIDATE_PLANNED && all[other].twin == NONE &&
			    all[other].start == own->start &&
			    spared_files(&all[other]) == spared_files(own) &&
			    code_of(program, all[other].tweaks) == code_of(program, own->tweaks))
				own->twin = other;
		own->state = CANDIDATE_BUILT;
	}
	return NULL;
}

static struct error *run(struct workbench *bench, const index_list *indexes)
{
	struct program *program = (struct program *)bench;
	double level = program->recorded ? 0 : 0.08 * normal(program);
	program->rounds++;
	ARRAY_EACH(index, indexes) {
		struct candidate *own = &program->field.candidates.items[*index];
		assert_int_equal(own->twin, NONE);
		assert_in_range(own->state, CANDIDATE_BUILT, CANDIDATE_RIGHT);
		own->runs++;
		program->runs++;
		bool is_wrong =
			own->tweaks & BIT(FAST_MATHS) &&
			(program->link_is_fragile || program->fragile_files & ~spared_files(own));
		own->state = own->tweaks & program->failing ? CANDIDATE_FAILED
			     : is_wrong                     ? CANDIDATE_WRONG
							    : CANDIDATE_RIGHT;
		double cost =
			true_cost(program, own->start, own->tweaks) + level + draw_noise(program);
		if (own->state != CANDIDATE_FAILED)
			ARRAY_PUSH(&program->field.readings,
				   (struct reading){*index, program->rounds, cost});
	}
	return NULL;
}

static void program_init(struct program *program)
{
	program->bench = (struct workbench){applicable, affords, build, run};
	struct field *field = &program->field;
	field->starts += !field->starts;
	field->files += !field->files;
	field->noise = program->recorded ? 0.05 : 0.02;
	program->drawn = random_below(&program->seed, 1000);
	for (uint32_t tweak = 0; tweak < TWEAKS; tweak++) {
		bool is_large = tweak <= ALLOCATOR;
		bool is_variable = tweak == MALLOC || tweak == ALLOCATOR || tweak >= HUGE_PAGES;
		ARRAY_PUSH(&field->tweaks,
			   (struct tweak_traits){
				   .kind = tweak == COMPILER ? TWEAK_COMPILER
					   : is_variable     ? TWEAK_VARIABLES
							     : TWEAK_FLAGS,
				   .spread = is_large ? 0.04 : 0.02,
				   .excludes = BIT(tweak) & WIDTHS ? WIDTHS : 0,
				   .is_foundation = tweak <= TARGET,
				   .needs_foundation = tweak > COMPILER && !is_variable,
				   .may_change_results = tweak == TARGET || tweak == FAST_MATHS});
	}
	uint32_t baseline = field_add(field, &(struct candidate){0});
	field->candidates.items[baseline].state = CANDIDATE_BUILT;
	assert_success(run(&program->bench, &(index_list){.items = &baseline, .count = 1}));
}

static void program_fini(struct program *program)
{
	field_fini(&program->field);
}

/** Run fresh rounds as a sweep does, from @least on, and tell whether @cost is shown to be a gain.
 */
static bool confirm(struct program *program, double cost, uint32_t least)
{
	double times[2][MOST_CONFIRMING_ROUNDS], sums[2] = {0}, spent = 0;
	for (uint32_t rounds = 0, test = least;;
	     test = interim_test_after(rounds, least, MOST_CONFIRMING_ROUNDS)) {
		for (; rounds < test; rounds++, program->runs += 2)
			for (uint32_t turn = 0; turn < 2; turn++) {
				uint32_t own = (turn + rounds) % 2;
				sums[own] += times[own][rounds] =
					exp(own * cost + draw_noise(program));
			}
		double share = interim_test_share(rounds, least, MOST_CONFIRMING_ROUNDS, spent);
		spent += share;
		struct change change = change_between(
			&(struct samples){.base = {.values = times[0], .count = rounds},
					  .own = {.values = times[1], .count = rounds},
					  .paired = true,
					  .base_mean = sums[0] / rounds,
					  .own_mean = sums[1] / rounds},
			(struct criteria){.alpha = 0.03 * share, .precision_pct = 2});
		if (!change_is_undecided(&change) || rounds == MOST_CONFIRMING_ROUNDS)
			return change.verdict == VERDICT_FASTER && !change.same;
	}
}

/** Search and confirm. The answer is the baseline unless a gain is confirmed. */
static const struct candidate *tune(struct program *program)
{
	program_init(program);
	AUTO(race_fini) struct race race;
	race_init(&race, &program->field, &program->bench);
	assert_success(race_run(&race));
	uint32_t index = race_winner(&race);
	const struct candidate *winner = &program->field.candidates.items[index];
	assert_int_equal(field_state(&program->field, index), CANDIDATE_RIGHT);
	return index != BASELINE &&
			       confirm(program, true_cost(program, winner->start, winner->tweaks),
				       race_rounds_to_confirm(&race, index))
		       ? winner
		       : program->field.candidates.items;
}

TEST(a_program_that_nothing_helps_seldom_gets_a_claim)
{
	const struct noise *noises[] = {NULL, &comd_noise, &lulesh_noise, &busy_demo_noise};
	for (size_t kind = 0; kind < COUNT_OF(noises); kind++) {
		uint32_t claims = 0, searches = 40;
		for (uint32_t seed = 0; seed < searches; seed++) {
			AUTO(program_fini)
			struct program program = {
				.seed = seed, .noise = 0.02, .recorded = noises[kind]};
			claims += tune(&program) != program.field.candidates.items;
		}
		print_message("%u false claims in %u searches\n", claims, searches);
		assert_in_range(claims, 0, searches / 10);
	}
}

/** The true cost of the best median of three runs, in a grid of compiler, level, width and LTO. */
static double grid_cost(struct program *program)
{
	const tweak_set widths[] = {0, BIT(TARGET), BIT(TARGET) | BIT(WIDE),
				    BIT(TARGET) | BIT(NARROW), BIT(TARGET) | BIT(SCALAR)};
	double least = INFINITY, cost = 0;
	for (uint32_t point = 0; point < 8 * COUNT_OF(widths); point++) {
		double own = true_cost(program, 0,
				       widths[point / 8] | (point & 1 ? BIT(LEVEL) : 0) |
					       (point & 2 ? BIT(COMPILER) : 0) |
					       (point & 4 ? BIT(LTO) : 0));
		double runs[3];
		for (size_t i = 0; i < COUNT_OF(runs); i++)
			runs[i] = own + draw_noise(program);
		if (median_of(runs, COUNT_OF(runs)) < least) {
			least = runs[1];
			cost = own;
		}
	}
	return cost;
}

TEST(the_search_keeps_up_with_a_grid_in_half_its_runs)
{
	uint32_t searches = 100, behind = 0, runs = 0;
	double lead = 0;
	for (uint32_t seed = 0; seed < searches; seed++) {
		// The noise is that of runs in turns. Only what the grid has too can gain.
		AUTO(program_fini) struct program program = {.seed = seed, .noise = 0.016};
		EACH_TWEAK(tweak, BIT(LEVEL) | BIT(TARGET) | BIT(COMPILER) | BIT(LTO) | WIDTHS)
		program.effects[tweak] =
			tweak <= TARGET ? 0.05 * normal(&program) - 0.03 : 0.04 * normal(&program);
		const struct candidate *winner = tune(&program);
		double gap = true_cost(&program, 0, winner->tweaks) - grid_cost(&program);
		behind += gap > 0.02;
		lead -= gap;
		runs += program.runs;
	}
	print_message("%u of %u over 2%% behind; %.2f%% ahead on average, in %.1f runs\n", behind,
		      searches, 100 * lead / searches, (double)runs / searches);
	assert_in_range(behind, 0, searches / 7);
	assert_in_range(runs / searches, 0, 42);
}

/** Each search of @model must find the @wanted tweaks. Noise may now and then add an idle one. */
static void assert_finds(struct program model, tweak_set wanted)
{
	uint32_t searches = 20, idle = 0;
	for (uint32_t seed = 0; seed < searches; seed++) {
		AUTO(program_fini) struct program program = model;
		program.seed = seed;
		program.noise = 0.01;
		const struct candidate *winner = tune(&program);
		assert_int_equal(winner->tweaks & wanted, wanted);
		assert_int_equal(spared_files(winner), model.fragile_files);
		assert_int_equal(winner->start, model.start_effect < 0);
		idle += (uint32_t)__builtin_popcountll(winner->tweaks & ~wanted);
	}
	print_message("%u idle tweaks in %u searches\n", idle, searches);
	assert_in_range(idle, 0, 3 * searches / 4);
}

TEST(a_tweak_that_earns_nothing_is_left_out)
{
	assert_finds((struct program){.effects[MALLOC] = -0.3}, BIT(MALLOC));
}

TEST(of_two_cures_for_one_fault_only_the_better_is_kept)
{
	struct program program = {.effects = {[MALLOC] = -0.7, [ALLOCATOR] = -0.5},
				  .cures_overlap = true};
	assert_finds(program, BIT(MALLOC));
}

TEST(a_tweak_that_another_depends_on_is_kept)
{
	struct program program = {.effects[FAST_MATHS] = -1.4, .maths_needs_level = true};
	assert_finds(program, BIT(LEVEL) | BIT(FAST_MATHS));
	program.inert = BIT(LEVEL);
	assert_finds(program, BIT(LEVEL) | BIT(FAST_MATHS));
}

TEST(a_faster_start_gets_the_tweaks)
{
	struct program program = {.field.starts = 2, .start_effect = -0.2, .effects[LTO] = -0.1};
	assert_finds(program, BIT(LTO));
}

TEST(a_fast_and_wrong_tweak_is_kept_from_the_files_that_it_breaks)
{
	struct program program = {
		.field.files = 40, .effects[FAST_MATHS] = -0.3, .fragile_files = 1 | (1ull << 39)};
	assert_finds(program, BIT(FAST_MATHS));
}

TEST(the_gain_of_a_bisected_build_is_not_put_down_to_the_machine)
{
	struct program program = {.field.files = 3,
				  .effects[FAST_MATHS] = -2.5,
				  .maths_needs_level = true,
				  .fragile_files = 1};
	assert_finds(program, BIT(LEVEL) | BIT(FAST_MATHS));
}

TEST(what_fails_or_changes_no_code_never_wins)
{
	AUTO(program_fini)
	struct program program = {.noise = 0.01,
				  .effects = {[LEVEL] = -0.5, [UNROLL] = -0.1},
				  .failing = BIT(LEVEL),
				  .inert = BIT(TARGET) | WIDTHS};
	assert_int_equal(tune(&program)->tweaks & (BIT(LEVEL) | BIT(UNROLL) | program.inert),
			 BIT(UNROLL));
	uint32_t failures = 0;
	ARRAY_EACH(candidate, &program.field.candidates)
		failures += candidate->state == CANDIDATE_FAILED;
	assert_int_equal(failures, 1);
}

TEST(a_wrong_tweak_that_is_no_faster_is_not_bisected)
{
	AUTO(program_fini)
	struct program program = {.field.files = 8, .noise = 0.005, .fragile_files = 4};
	tune(&program);
	ARRAY_EACH(candidate, &program.field.candidates)
		assert_int_equal(candidate->exceptions.count, 0);
}

TEST(a_search_stops_when_its_time_is_spent)
{
	for (uint32_t most = 1; most < 30; most++) {
		AUTO(program_fini)
		struct program program = {.field.files = 30,
					  .noise = 0.02,
					  .effects[FAST_MATHS] = -0.3,
					  .fragile_files = 64,
					  .most_runs = most};
		program_init(&program);
		AUTO(race_fini) struct race race;
		race_init(&race, &program.field, &program.bench);
		assert_success(race_run(&race));
		assert_in_range(program.runs, 1, most);
		assert_int_equal(field_state(&program.field, race_winner(&race)), CANDIDATE_RIGHT);
	}
}

/** The files that a bisection spares, or 0 if it finds no cure. */
static uint64_t bisect_files(struct program *program)
{
	program_init(program);
	uint32_t wrong = field_add(&program->field, &(struct candidate){.tweaks = BIT(FAST_MATHS)});
	program->field.candidates.items[wrong].state = CANDIDATE_WRONG;
	program->runs = 0;
	uint32_t mended;
	assert_success(bisect(&program->field, &program->bench, wrong, FAST_MATHS, &mended));
	return mended == NONE ? 0 : spared_files(&program->field.candidates.items[mended]);
}

TEST(a_bisection_names_just_the_fragile_files)
{
	const uint32_t files = 6;
	for (uint64_t fragile = 1; fragile < 1u << files; fragile++) {
		AUTO(program_fini)
		struct program program = {.field.files = files, .fragile_files = fragile};
		assert_int_equal(bisect_files(&program),
				 __builtin_popcountll(fragile) <= 4 ? fragile : 0);
	}
	for (uint32_t file = 0; file < 64; file++) {
		AUTO(program_fini)
		struct program program = {.field.files = 64, .fragile_files = 1ull << file};
		assert_int_equal(bisect_files(&program), program.fragile_files);
		assert_in_range(program.runs, 1, 8);
	}
}

TEST(a_fault_of_the_link_is_blamed_on_no_file)
{
	AUTO(program_fini) struct program program = {.field.files = 8, .link_is_fragile = true};
	assert_int_equal(bisect_files(&program), 0);
	assert_in_range(program.runs, 1, 4);
}

RUN_TESTS(CASE(a_program_that_nothing_helps_seldom_gets_a_claim),
	  CASE(the_search_keeps_up_with_a_grid_in_half_its_runs),
	  CASE(a_tweak_that_earns_nothing_is_left_out),
	  CASE(of_two_cures_for_one_fault_only_the_better_is_kept),
	  CASE(a_tweak_that_another_depends_on_is_kept), CASE(a_faster_start_gets_the_tweaks),
	  CASE(a_fast_and_wrong_tweak_is_kept_from_the_files_that_it_breaks),
	  CASE(the_gain_of_a_bisected_build_is_not_put_down_to_the_machine),
	  CASE(what_fails_or_changes_no_code_never_wins),
	  CASE(a_wrong_tweak_that_is_no_faster_is_not_bisected),
	  CASE(a_search_stops_when_its_time_is_spent),
	  CASE(a_bisection_names_just_the_fragile_files),
	  CASE(a_fault_of_the_link_is_blamed_on_no_file))
