#include "sweep/runner.h"

#include "base/console.h"
#include "base/progress.h"
#include "sweep/inputs.h"
#include "sweep/results.h"
#include "sweep/step_build.h"
#include "sweep/step_count.h"
#include "sweep/step_post_run.h"
#include "sweep/step_run.h"
#include "sweep/supervisor.h"

// One failed run may be the host's fault. After two, more runs would only waste the allocation.
#define MAX_FAILURES_IN_A_ROW 2

void runner_init(struct runner *runner, struct sweep_state *state)
{
	const struct plan *plan = state->plan;
	*runner = (struct runner){
		.state = state,
		.variants = xcalloc(plan->variants.count, sizeof *runner->variants),
	};
	step_times_init(&runner->times, state);
	for (uint32_t build = 0; build < plan->builds.count; build++)
		runner->builds_left +=
			!state->build_ids[build] && plan->builds.items[build].scripts.build;
}

void runner_fini(struct runner *runner)
{
	progress_clear();
	backlog_fini(&runner->backlog);
	free(runner->variants);
	step_times_fini(&runner->times);
	string_list_fini(&runner->failures);
}

void runner_update_backlog(struct runner *runner)
{
	backlog_fini(&runner->backlog);
	backlog_init(&runner->backlog, runner->state);
}

bool runner_can_run(const struct runner *runner, uint32_t variant)
{
	return !runner->state->variants[variant].is_given_up && !supervisor_stop_signal();
}

static void announce(struct runner *runner, const char *what)
{
	uint32_t steps_left = runner->builds_left;
	double left_s = steps_left ? steps_left * step_times_build_s(&runner->times) : 0;
	for (uint32_t variant = 0; variant < runner->state->plan->variants.count; variant++) {
		const struct variant_runs *runs = &runner->variants[variant];
		uint32_t left = backlog_runs(&runner->backlog, variant);
		left += left ? runner->state->plan->warm_ups - runs->warm_ups : 0;
		left += runs->awaits_count;
		steps_left += left;
		left_s += left * step_times_run_s(&runner->times, variant);
	}
	progress_step(runner->steps_begun + 1,
		      runner->steps_begun + steps_left + runner->later_steps,
		      left_s + runner->later_s, what);
	runner->steps_begun++;
}

/** Add @step to the failures under the name @what, if it failed. Returns whether it did. */
static bool add_if_failed(struct runner *runner, const struct step *step, const char *what)
{
	if (!step_has_failed(step))
		return false;
	ARRAY_PUSH(&runner->failures, xstrdup(what));
	return true;
}

static void note_failure(struct runner *runner, uint32_t variant, const struct step *step,
			 bool give_up)
{
	struct variant_state *own = &runner->state->variants[variant];
	free(own->failure);
	own->failure = xstrdup(step->failure);
	own->is_given_up = give_up;
	if (give_up)
		runner->backlog.items[variant] = (struct backlog_item){0};
}

struct error *runner_build(struct runner *runner, uint32_t index)
{
	const struct plan *plan = runner->state->plan;
	if (runner->state->build_ids[index] || supervisor_stop_signal())
		return NULL;
	AUTO_FREE char *what = xformat("build %s", plan->builds.items[index].name);
	if (plan->builds.items[index].scripts.build) {
		announce(runner, what);
		runner->builds_left--;
	}
	AUTO(step_fini) struct step step = {.state = runner->state};
	TRY(step_build(&step, index));
	if (!add_if_failed(runner, &step, what)) {
		step_times_add_build(&runner->times, step.elapsed_s);
		return NULL;
	}
	for (uint32_t variant = 0; variant < plan->variants.count; variant++)
		if (plan->variants.items[variant].build == index)
			note_failure(runner, variant, &step, true);
	return NULL;
}

struct error *runner_check_and_measure(struct runner *runner, uint32_t variant, uint32_t number)
{
	const struct plan *plan = runner->state->plan;
	const struct repeat *repeat = &runner->state->variants[variant].repeats.items[number - 1];
	for (enum post_run post_run = 0; post_run < POST_RUNS; post_run++) {
		if (!repeat->is_done || repeat->has_passed[post_run] ||
		    !post_run_command(plan, post_run) || supervisor_stop_signal())
			continue;
		AUTO(step_fini) struct step step = {.state = runner->state};
		TRY(step_post_run(&step, variant, number, post_run));
		AUTO_FREE char *what = xformat("%s of %s, repeat %u", post_run_names[post_run],
					       plan->variants.items[variant].name, number);
		add_if_failed(runner, &step, what);
	}
	return NULL;
}

/** Take note of how a run or a warm-up of @variant ended. */
static void end_run(struct runner *runner, uint32_t variant, const struct step *step,
		    const char *what)
{
	struct variant_runs *runs = &runner->variants[variant];
	if (!add_if_failed(runner, step, what)) {
		runs->failures_in_a_row = 0;
		step_times_add_run(&runner->times, variant, step->elapsed_s);
		return;
	}
	bool is_hopeless = ++runs->failures_in_a_row == MAX_FAILURES_IN_A_ROW ||
			   step->outcome == OUTCOME_TIMED_OUT;
	if (is_hopeless && backlog_runs(&runner->backlog, variant))
		say("  Leaving out the other runs of %s.",
		    runner->state->plan->variants.items[variant].name);
	note_failure(runner, variant, step, is_hopeless);
}

struct error *runner_warm_up(struct runner *runner, uint32_t variant, uint32_t count)
{
	while (runner->variants[variant].warm_ups < count && runner_can_run(runner, variant)) {
		AUTO_FREE char *what =
			xformat("warm up %s", runner->state->plan->variants.items[variant].name);
		announce(runner, what);
		runner->variants[variant].warm_ups++;
		AUTO(step_fini) struct step step = {.state = runner->state};
		TRY(step_warm_up(&step, variant));
		end_run(runner, variant, &step, what);
	}
	return NULL;
}

struct error *runner_run(struct runner *runner, uint32_t variant, uint32_t number, uint64_t round)
{
	struct sweep_state *state = runner->state;
	TRY(runner_warm_up(runner, variant, state->plan->warm_ups));
	if (!runner_can_run(runner, variant))
		return NULL;
	AUTO_FREE char *what =
		xformat("run %s, repeat %u", state->plan->variants.items[variant].name, number);
	announce(runner, what);
	struct backlog_item *item = &runner->backlog.items[variant];
	item->runs -= !item->open_round;
	item->open_round = 0;
	state->variants[variant].attempts++;

	AUTO(step_fini) struct step step = {.state = state};
	AUTO(file_notes_fini) struct file_notes inputs;
	inputs_begin(state, variant, number, &inputs);
	TRY(step_run(&step, variant, number, round, item->interim_test));
	if (step.outcome == OUTCOME_DONE)
		TRY(inputs_end(state, variant, number, &inputs));
	end_run(runner, variant, &step, what);
	if (step.outcome == OUTCOME_DONE) {
		if (runner->backlog.baselines[variant] != NONE)
			runner->variants[runner->backlog.baselines[variant]].is_awaited = true;
		TRY(runner_check_and_measure(runner, variant, number));
	}
	return results_write(state, variant);
}

static struct error *end_run_in_turns(struct runner *runner, const struct turn_member *member)
{
	struct sweep_state *state = runner->state;
	uint32_t variant = member->variant;
	if (member->step.outcome == OUTCOME_STOPPED) {
		runner->steps_begun--;
		return NULL;
	}
	runner->backlog.items[variant].runs--;
	runner->variants[variant].last_number = member->number;
	state->variants[variant].attempts++;
	AUTO_FREE char *what = xformat("run %s, repeat %u",
				       state->plan->variants.items[variant].name, member->number);
	end_run(runner, variant, &member->step, what);
	if (member->step.outcome == OUTCOME_DONE)
		TRY(runner_check_and_measure(runner, variant, member->number));
	return results_write(state, variant);
}

struct error *runner_run_in_turns(struct runner *runner, struct turn_member *members,
				  uint32_t count, uint64_t round, uint64_t room_bytes)
{
	struct sweep_state *state = runner->state;
	AUTO_BUFFER struct buffer names = {0};
	for (struct turn_member *member = members; member < members + count; member++) {
		member->interim_test = runner->backlog.items[member->variant].interim_test;
		member->needs = &runner->variants[member->variant].needs;
		member->step = (struct step){.state = state};
		if (!member->needs->command_s && runner->times.variant_run_s[member->variant].count)
			member->needs->command_s =
				step_times_run_s(&runner->times, member->variant);
		buffer_separate(&names, ", ");
		buffer_add(&names, state->plan->variants.items[member->variant].name);
	}
	AUTO_FREE char *what = xformat("run in turns: %s", buffer_text(&names));
	announce(runner, what);
	runner->steps_begun += count - 1;
	AUTO_FREE struct file_notes *inputs = xcalloc(count, sizeof *inputs);
	for (uint32_t i = 0; i < count; i++)
		inputs_begin(state, members[i].variant, members[i].number, &inputs[i]);
	struct error *error = step_turns(members, count, round, room_bytes);
	for (uint32_t i = 0; i < count; i++) {
		if (!error && members[i].step.outcome == OUTCOME_DONE)
			error = inputs_end(state, members[i].variant, members[i].number,
					   &inputs[i]);
		file_notes_fini(&inputs[i]);
	}
	for (struct turn_member *member = members; member < members + count; member++) {
		if (!error)
			error = end_run_in_turns(runner, member);
		step_fini(&member->step);
	}
	return error;
}

struct error *runner_count(struct runner *runner, uint32_t variant)
{
	if (!runner->variants[variant].awaits_count || !runner_can_run(runner, variant))
		return NULL;
	AUTO_FREE char *what =
		xformat("count %s", runner->state->plan->variants.items[variant].name);
	announce(runner, what);
	runner->variants[variant].awaits_count = false;
	AUTO(step_fini) struct step step = {.state = runner->state};
	TRY(step_count(&step, variant));
	add_if_failed(runner, &step, what);
	return NULL;
}
