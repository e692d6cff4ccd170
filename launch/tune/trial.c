#include "tune/trial.h"

#include "base/progress.h"
#include "sweep/changes.h"
#include "sweep/failures.h"
#include "sweep/memory_room.h"
#include "sweep/outdated.h"
#include "sweep/results.h"
#include "sweep/round_runs.h"
#include "sweep/step_build.h"
#include "sweep/supervisor.h"
#include "sweep/turn_groups.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define BUILD_POLL_NS 200000000

static variable_list copy_variables(const variable_list *variables)
{
	variable_list copy = {0};
	ARRAY_EACH(variable, variables)
		ARRAY_PUSH(&copy, *variable);
	return copy;
}

void trial_init(struct trial *trial, const struct plan *plan)
{
	*trial = (struct trial){.plan = *plan};
	memset(&trial->plan.builds, 0, sizeof trial->plan.builds);
	memset(&trial->plan.variants, 0, sizeof trial->plan.variants);
	trial->plan.counts = false;
	trial->plan.warm_ups = 0;
	trial->plan.repeats = trial->plan.max_repeats = 1;
}

void trial_fini(struct trial *trial)
{
	runner_fini(&trial->runner);
	state_fini(&trial->state);
	ARRAY_EACH(build, &trial->plan.builds)
		free(build->variables.items);
	ARRAY_EACH(variant, &trial->plan.variants)
		free(variant->variables.items);
	free(trial->plan.builds.items);
	free(trial->plan.variants.items);
}

uint32_t trial_add(struct trial *trial, const struct recipe *recipe, const char *name)
{
	struct plan *plan = &trial->plan;
	struct plan_variant variant = *recipe->variant;
	variant.name = name;
	variant.variables = copy_variables(&recipe->variables);
	for (variant.build = 0; variant.build < plan->builds.count; variant.build++)
		if (plan->builds.items[variant.build].name == recipe->build.name)
			return ARRAY_PUSH(&plan->variants, variant);
	struct plan_build build = recipe->build;
	build.variables = copy_variables(&build.variables);
	ARRAY_PUSH(&plan->builds, build);
	return ARRAY_PUSH(&plan->variants, variant);
}

struct error *trial_check_stop(void)
{
	return supervisor_stop_signal() ? error_new("the search was stopped") : NULL;
}

struct error *trial_open(struct trial *trial, const char *folder)
{
	TRY(trial_check_stop());
	runner_fini(&trial->runner);
	trial->runner = (struct runner){0};
	state_fini(&trial->state);
	TRY(state_init(&trial->state, &trial->plan, folder, false));
	changes_find(&trial->state, CHANGES_IN_SOURCES | CHANGES_IN_INPUTS);
	uint32_t outdated = 0;
	TRY(outdated_set_aside(&trial->state, &outdated));
	TRY(failures_resume(&trial->state));
	runner_init(&trial->runner, &trial->state);
	runner_update_backlog(&trial->runner);
	memset(trial->runner.backlog.items, 0,
	       trial->plan.variants.count * sizeof *trial->runner.backlog.items);
	return NULL;
}

const struct repeat *trial_repeat(const struct trial *trial, uint32_t variant, uint32_t number)
{
	const struct variant_state *own = &trial->state.variants[variant];
	return number <= own->repeats.count && own->repeats.items[number - 1].is_done
		       ? &own->repeats.items[number - 1]
		       : NULL;
}

bool trial_lacks(const struct trial *trial, struct entry entry)
{
	const struct variant_state *own = &trial->state.variants[entry.variant];
	return !trial_repeat(trial, entry.variant, entry.number) && !own->has_failed_run &&
	       !own->is_given_up;
}

/** The members take turns in as few groups as the memory allows. */
static struct error *run_in_turns(struct trial *trial, const entry_list *entries)
{
	struct runner *runner = &trial->runner;
	for (;;) {
		AUTO_ARRAY index_list waiting = {0};
		ARRAY_EACH(entry, entries)
			if (trial_lacks(trial, *entry))
				ARRAY_PUSH(&waiting, entry->variant);
		// Each group has its first member as its baseline.
		ARRAY_EACH(variant, &waiting) {
			runner->backlog.baselines[*variant] = waiting.items[0];
			TRY(runner_warm_up(runner, *variant, trial->plan.warm_ups));
		}
		uint64_t room_bytes = memory_room_bytes();
		AUTO_ARRAY index_list group = {0};
		TRY(turn_group_choose(runner, &waiting, room_bytes, &group));
		if (!group.count)
			return NULL;
		AUTO_FREE struct turn_member *members = xcalloc(group.count, sizeof *members);
		for (uint32_t i = 0; i < group.count; i++)
			ARRAY_EACH(entry, entries)
				if (entry->variant == group.items[i])
					members[i] = (struct turn_member){.variant = entry->variant,
									  .number = entry->number};
		TRY(runner_run_in_turns(runner, members, group.count, round_runs_begin(runner),
					room_bytes));
	}
}

/** A round that was cut short is completed, so that its runs keep their partners. */
static struct error *run_in_order(struct trial *trial, const entry_list *entries)
{
	uint64_t round = 0;
	ARRAY_EACH(entry, entries) {
		const struct repeat *done = trial_repeat(trial, entry->variant, entry->number);
		round = done && done->stamp.round > round ? done->stamp.round : round;
	}
	round = round ? round : round_runs_begin(&trial->runner);
	ARRAY_EACH(entry, entries)
		if (trial_lacks(trial, *entry))
			TRY(runner_run(&trial->runner, entry->variant, entry->number, round));
	return NULL;
}

struct error *trial_run(struct trial *trial, const entry_list *entries)
{
	ARRAY_EACH(entry, entries) {
		struct backlog_item *item = &trial->runner.backlog.items[entry->variant];
		item->runs = item->own_runs = trial_lacks(trial, *entry);
	}
	// A build is missing only if its sources have changed since the search made it.
	for (uint32_t build = 0; build < trial->plan.builds.count; build++)
		TRY(runner_build(&trial->runner, build));
	TRY(trial->plan.takes_turns ? run_in_turns(trial, entries) : run_in_order(trial, entries));
	for (uint32_t variant = 0; variant < trial->plan.variants.count; variant++)
		for (uint32_t i = 0; i < trial->state.variants[variant].repeats.count; i++)
			TRY(runner_check_and_measure(&trial->runner, variant, i + 1));
	TRY(trial_check_stop());
	return results_write(&trial->state, NONE);
}

/** Make @build in this new process. The status is 1 only for what would stop a sweep. */
static int build_quietly(struct trial *trial, uint32_t build, pid_t parent)
{
	// The build's supervisor ends the compilers once this process is gone.
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	AUTO_CLOSE int null = open("/dev/null", O_WRONLY | O_CLOEXEC);
	if (getppid() != parent || dup2(null, STDERR_FILENO) < 0)
		return 1;
	AUTO(step_fini) struct step step = {.state = &trial->state};
	struct error *error = step_build(&step, build);
	error_free(error);
	return error != NULL;
}

/** Reap those of the @builders, by build, that have ended. Returns how many are left. */
static uint32_t reap(pid_t *builders, uint32_t count, index_list *troubled)
{
	uint32_t left = 0;
	for (uint32_t build = 0; build < count; build++) {
		int status = 0;
		if (builders[build] && waitpid(builders[build], &status, WNOHANG) != 0)
			builders[build] = 0;
		if (status)
			ARRAY_PUSH(troubled, build);
		if (builders[build] && supervisor_stop_signal())
			kill(builders[build], supervisor_stop_signal());
		left += builders[build] != 0;
	}
	return left;
}

struct error *trial_build(struct trial *trial, uint32_t jobs)
{
	uint32_t count = trial->plan.builds.count, next = 0;
	AUTO_FREE pid_t *builders = xcalloc(count, sizeof *builders);
	AUTO_ARRAY index_list troubled = {0};
	sigset_t children;
	sigemptyset(&children);
	sigaddset(&children, SIGCHLD);
	for (pid_t self = getpid();;) {
		uint32_t running = reap(builders, count, &troubled);
		for (; running < jobs && next < count && !supervisor_stop_signal(); next++) {
			if (trial->state.build_ids[next])
				continue;
			pid_t builder = fork();
			if (builder == 0)
				_exit(build_quietly(trial, next, self));
			if (builder < 0)
				ARRAY_PUSH(&troubled, next);
			builders[next] = builder > 0 ? builder : 0;
			running += builder > 0;
		}
		if (!running)
			break;
		progress_tick();
		sigtimedwait(&children, NULL, &(struct timespec){.tv_nsec = BUILD_POLL_NS});
	}
	// What went wrong beside the build's own command is met again here, where it can be told.
	ARRAY_EACH(build, &troubled)
		TRY(runner_build(&trial->runner, *build));
	return trial_open(trial, trial->state.folder);
}
