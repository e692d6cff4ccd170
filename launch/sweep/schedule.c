#include "sweep/schedule.h"

#include "base/console.h"
#include "base/progress.h"
#include "base/text.h"
#include "sweep/results.h"
#include "sweep/step_build.h"
#include "sweep/step_count.h"
#include "sweep/step_post_run.h"
#include "sweep/step_run.h"
#include "sweep/supervisor.h"
#include "sweep/undecided.h"

#include <math.h>
#include <sys/time.h>

// One failed run may be the host's fault. After two, more runs would only waste the allocation.
#define MAX_FAILURES_IN_A_ROW 2

struct mean {
	double sum;
	uint32_t count;
};

struct variant_runs {
	uint32_t warm_ups;    // that it has had
	uint32_t last_number; // of the repeats that were tried in new rounds
	uint32_t failures_in_a_row;
	struct mean run_s;
	bool awaits_count; // it is set once the timed runs are over
};

struct schedule {
	struct sweep_state *state;
	struct backlog backlog; // as of the start of the round, less what has run since
	struct variant_runs *variants;
	uint64_t last_round;
	bool round_needs_baseline; // another variant has a run in it
	uint32_t builds_left;
	uint32_t steps_begun;
	struct mean build_s, run_s;
	string_list failures;
};

static void schedule_fini(struct schedule *schedule)
{
	progress_clear();
	backlog_fini(&schedule->backlog);
	free(schedule->variants);
	string_list_fini(&schedule->failures);
}

static void mean_add(struct mean *mean, double value)
{
	mean->sum += value;
	mean->count++;
}

static double mean_or(struct mean mean, double otherwise)
{
	return mean.count ? mean.sum / mean.count : otherwise;
}

static void add_run_time(struct schedule *schedule, uint32_t variant, double elapsed_s)
{
	mean_add(&schedule->variants[variant].run_s, elapsed_s);
	mean_add(&schedule->run_s, elapsed_s);
}

static void update_backlog(struct schedule *schedule)
{
	backlog_fini(&schedule->backlog);
	backlog_init(&schedule->backlog, schedule->state);
}

static void read_earlier_work(struct schedule *schedule)
{
	const struct sweep_state *state = schedule->state;
	const struct plan *plan = state->plan;
	for (uint32_t build = 0; build < plan->builds.count; build++)
		schedule->builds_left +=
			!state->build_ids[build] && plan->builds.items[build].scripts.build;
	for (uint32_t variant = 0; variant < plan->variants.count; variant++) {
		ARRAY_EACH(repeat, &state->variants[variant].repeats) {
			if (repeat->is_done)
				add_run_time(schedule, variant, repeat->elapsed_s);
			if (repeat->stamp.round > schedule->last_round)
				schedule->last_round = repeat->stamp.round;
		}
	}
}

static void announce(struct schedule *schedule, const char *what)
{
	uint32_t steps_left = schedule->builds_left;
	double left_s = steps_left ? steps_left * mean_or(schedule->build_s, NAN) : 0;
	for (uint32_t variant = 0; variant < schedule->state->plan->variants.count; variant++) {
		const struct variant_runs *runs = &schedule->variants[variant];
		uint32_t left = backlog_runs(&schedule->backlog, variant);
		left += left ? schedule->state->plan->warm_ups - runs->warm_ups : 0;
		left += runs->awaits_count;
		steps_left += left;
		left_s += left * mean_or(runs->run_s, mean_or(schedule->run_s, NAN));
	}
	progress_step(schedule->steps_begun + 1, schedule->steps_begun + steps_left, left_s, what);
	schedule->steps_begun++;
}

static bool count_failure(struct schedule *schedule, const struct step *step, const char *what)
{
	if (step->outcome == OUTCOME_DONE || step->outcome == OUTCOME_STOPPED)
		return false;
	ARRAY_PUSH(&schedule->failures, xstrdup(what));
	return true;
}

static void note_failure(struct schedule *schedule, uint32_t variant, const struct step *step,
			 bool give_up)
{
	struct variant_state *own = &schedule->state->variants[variant];
	free(own->failure);
	own->failure = xstrdup(step->failure);
	own->is_given_up = give_up;
	if (give_up)
		schedule->backlog.items[variant] = (struct backlog_item){0};
}

static struct error *build(struct schedule *schedule, uint32_t index)
{
	const struct plan *plan = schedule->state->plan;
	if (schedule->state->build_ids[index] || supervisor_stop_signal())
		return NULL;
	AUTO_FREE char *what = xformat("build %s", plan->builds.items[index].name);
	if (plan->builds.items[index].scripts.build) {
		announce(schedule, what);
		schedule->builds_left--;
	}
	AUTO(step_fini) struct step step = {.state = schedule->state};
	TRY(step_build(&step, index));
	if (!count_failure(schedule, &step, what)) {
		mean_add(&schedule->build_s, step.elapsed_s);
		return NULL;
	}
	for (uint32_t variant = 0; variant < plan->variants.count; variant++)
		if (plan->variants.items[variant].build == index)
			note_failure(schedule, variant, &step, true);
	return NULL;
}

/** Run `check` and `metric` on a repeat that is done, unless it has had them. */
static struct error *check_and_measure(struct schedule *schedule, uint32_t variant, uint32_t number)
{
	const struct plan *plan = schedule->state->plan;
	const struct repeat *repeat = &schedule->state->variants[variant].repeats.items[number - 1];
	for (enum post_run post_run = 0; post_run < POST_RUNS; post_run++) {
		if (!repeat->is_done || repeat->has_passed[post_run] ||
		    !post_run_command(plan, post_run) || supervisor_stop_signal())
			continue;
		AUTO(step_fini) struct step step = {.state = schedule->state};
		TRY(step_post_run(&step, variant, number, post_run));
		AUTO_FREE char *what = xformat("%s of %s, repeat %u", post_run_names[post_run],
					       plan->variants.items[variant].name, number);
		count_failure(schedule, &step, what);
	}
	return NULL;
}

/** Take note of how a run or a warm-up of @variant ended. */
static void end_run(struct schedule *schedule, uint32_t variant, const struct step *step,
		    const char *what)
{
	struct variant_runs *runs = &schedule->variants[variant];
	if (!count_failure(schedule, step, what)) {
		runs->failures_in_a_row = 0;
		add_run_time(schedule, variant, step->elapsed_s);
		return;
	}
	bool is_hopeless = ++runs->failures_in_a_row == MAX_FAILURES_IN_A_ROW ||
			   step->outcome == OUTCOME_TIMED_OUT;
	if (is_hopeless && backlog_runs(&schedule->backlog, variant))
		say("  Leaving out the other runs of %s.",
		    schedule->state->plan->variants.items[variant].name);
	note_failure(schedule, variant, step, is_hopeless);
}

static bool can_run(const struct schedule *schedule, uint32_t variant)
{
	return !schedule->state->variants[variant].is_given_up && !supervisor_stop_signal();
}

/** See that @variant has had @count warm-ups. */
static struct error *warm_up(struct schedule *schedule, uint32_t variant, uint32_t count)
{
	while (schedule->variants[variant].warm_ups < count && can_run(schedule, variant)) {
		AUTO_FREE char *what =
			xformat("warm up %s", schedule->state->plan->variants.items[variant].name);
		announce(schedule, what);
		schedule->variants[variant].warm_ups++;
		AUTO(step_fini) struct step step = {.state = schedule->state};
		TRY(step_warm_up(&step, variant));
		end_run(schedule, variant, &step, what);
	}
	return NULL;
}

/** Run repeat @number of @variant, as part of @round. */
static struct error *run(struct schedule *schedule, uint32_t variant, uint32_t number,
			 uint64_t round)
{
	struct sweep_state *state = schedule->state;
	TRY(warm_up(schedule, variant, state->plan->warm_ups));
	if (!can_run(schedule, variant))
		return NULL;
	AUTO_FREE char *what =
		xformat("run %s, repeat %u", state->plan->variants.items[variant].name, number);
	announce(schedule, what);
	struct backlog_item *item = &schedule->backlog.items[variant];
	item->runs -= !item->open_round;
	item->open_round = 0;
	state->variants[variant].attempts++;

	AUTO(step_fini) struct step step = {.state = state};
	TRY(step_run(&step, variant, number, round, item->interim_test));
	end_run(schedule, variant, &step, what);
	if (step.outcome == OUTCOME_DONE) {
		schedule->round_needs_baseline = true;
		TRY(check_and_measure(schedule, variant, number));
	}
	return results_write(state, variant);
}

static uint32_t next_number(const struct schedule *schedule, uint32_t variant)
{
	const struct variant_state *own = &schedule->state->variants[variant];
	uint32_t number = schedule->variants[variant].last_number + 1;
	while (number <= own->repeats.count && own->repeats.items[number - 1].is_done)
		number++;
	return number;
}

/** A run that only gives another a partner waits until that one has shown that it can run. */
static bool is_due(const struct schedule *schedule, uint32_t variant)
{
	const struct backlog *backlog = &schedule->backlog;
	const struct variant_state *variants = schedule->state->variants;
	if (!backlog->items[variant].runs || backlog->items[variant].own_runs)
		return backlog->items[variant].runs;
	if (variant != backlog->baseline)
		return state_has_runs(&variants[backlog->baseline]) &&
		       !variants[backlog->baseline].is_given_up;
	for (uint32_t other = 0; other < schedule->state->plan->variants.count; other++)
		if (other != variant && backlog->items[other].runs &&
		    state_has_runs(&variants[other]))
			return true;
	return schedule->round_needs_baseline;
}

/**
 * List the variants that the next round may run. The first round keeps the file's order, each later
 * odd one is shuffled with its number as the seed, and each even one reverses the one before. So
 * neither a steady drift nor a place in the round favours a variant.
 */
static void order_round(const struct schedule *schedule, index_list *order)
{
	const struct sweep_state *state = schedule->state;
	AUTO_ARRAY index_list members = {0};
	uint32_t number = 0;
	for (uint32_t variant = 0; variant < state->plan->variants.count; variant++) {
		if (!schedule->backlog.items[variant].runs)
			continue;
		ARRAY_PUSH(&members, variant);
		if (next_number(schedule, variant) > number)
			number = next_number(schedule, variant);
	}
	unsigned short seed[3] = {(unsigned short)((number + 1) / 2)};
	nrand48(seed); // The first number hardly depends on a small seed.
	for (uint32_t left = members.count; number > 2 && left > 1; left--) {
		uint32_t at = (uint32_t)(erand48(seed) * left), chosen = members.items[at];
		members.items[at] = members.items[left - 1];
		members.items[left - 1] = chosen;
	}
	// Those that have never run go first, since the others may be waiting for them.
	for (int has_runs = 0; has_runs < 2; has_runs++) {
		for (uint32_t i = 0; i < members.count; i++) {
			uint32_t variant = members.items[number % 2 ? i : members.count - 1 - i];
			if (state_has_runs(&state->variants[variant]) == has_runs)
				ARRAY_PUSH(order, variant);
		}
	}
}

/** A round is known by its start, in microseconds, or by a later time if the clock went back. */
static uint64_t begin_round(struct schedule *schedule)
{
	struct timeval now;
	gettimeofday(&now, NULL);
	uint64_t round = (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_usec;
	schedule->round_needs_baseline = false;
	return schedule->last_round =
		       round > schedule->last_round ? round : schedule->last_round + 1;
}

/** Warm up, and complete the round that an earlier command left open. */
static struct error *prepare_rounds(struct schedule *schedule)
{
	const struct plan *plan = schedule->state->plan;
	update_backlog(schedule);
	const struct backlog_item *items = schedule->backlog.items;
	for (uint32_t count = 1; count <= plan->warm_ups; count++)
		for (uint32_t variant = 0; variant < plan->variants.count; variant++)
			if (items[variant].open_round || is_due(schedule, variant))
				TRY(warm_up(schedule, variant, count));
	for (uint32_t variant = 0; variant < plan->variants.count; variant++)
		if (items[variant].open_round)
			TRY(run(schedule, variant, items[variant].open_repeat,
				items[variant].open_round));
	schedule->state->has_begun_rounds = true;
	return NULL;
}

static struct error *run_backlog(struct schedule *schedule)
{
	for (;;) {
		update_backlog(schedule);
		AUTO_ARRAY index_list order = {0};
		order_round(schedule, &order);
		uint64_t round = begin_round(schedule);
		uint32_t steps_before = schedule->steps_begun;
		ARRAY_EACH(variant, &order) {
			if (!is_due(schedule, *variant))
				continue;
			uint32_t number = next_number(schedule, *variant);
			schedule->variants[*variant].last_number = number;
			TRY(run(schedule, *variant, number, round));
		}
		if (schedule->steps_begun == steps_before)
			return NULL;
	}
}

static struct error *run_until_decided(struct schedule *schedule)
{
	TRY(prepare_rounds(schedule));
	for (;;) {
		TRY(run_backlog(schedule));
		TRY(results_write(schedule->state, NONE));
		uint32_t undecided = 0;
		if (!supervisor_stop_signal())
			TRY(undecided_extend(schedule->state, &schedule->backlog, &undecided));
		if (!undecided)
			return NULL;
		progress_clear();
		say("crossprof: %u variant%s undecided; adding rounds.", undecided,
		    undecided == 1 ? " is" : "s are");
	}
}

static struct error *count(struct schedule *schedule, uint32_t variant)
{
	if (!schedule->variants[variant].awaits_count || !can_run(schedule, variant))
		return NULL;
	AUTO_FREE char *what =
		xformat("count %s", schedule->state->plan->variants.items[variant].name);
	announce(schedule, what);
	schedule->variants[variant].awaits_count = false;
	AUTO(step_fini) struct step step = {.state = schedule->state};
	TRY(step_count(&step, variant));
	count_failure(schedule, &step, what);
	return NULL;
}

static void list_failures(const string_list *failures)
{
	const uint32_t most = 20;
	if (failures->count)
		say("crossprof: %u step%s failed; resuming the sweep tries again:", failures->count,
		    plural(failures->count));
	for (uint32_t i = 0; i < failures->count && i <= most; i++)
		say("  %s", i < most ? failures->items[i] : "...");
}

struct error *schedule_run(struct sweep_state *state, uint32_t *failures)
{
	const struct plan *plan = state->plan;
	AUTO(schedule_fini)
	struct schedule schedule = {
		.state = state,
		.variants = xcalloc(plan->variants.count, sizeof(struct variant_runs)),
	};
	read_earlier_work(&schedule);
	progress_step(0, 0, NAN, "reading the earlier runs' output");
	TRY(results_write(state, NONE));
	for (uint32_t variant = 0; variant < plan->variants.count; variant++)
		for (uint32_t number = 1; number <= state->variants[variant].repeats.count;
		     number++)
			TRY(check_and_measure(&schedule, variant, number));
	TRY(results_write(state, NONE));

	update_backlog(&schedule);
	for (uint32_t index = 0; index < plan->builds.count; index++)
		TRY(build(&schedule, index));
	TRY(run_until_decided(&schedule));
	for (uint32_t variant = 0; variant < plan->variants.count; variant++)
		schedule.variants[variant].awaits_count =
			state_needs_count(state, variant) && can_run(&schedule, variant);
	for (uint32_t variant = 0; variant < plan->variants.count; variant++)
		TRY(count(&schedule, variant));

	progress_clear();
	list_failures(&schedule.failures);
	*failures = schedule.failures.count;
	return NULL;
}
