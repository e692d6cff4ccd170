#include "sweep/schedule.h"

#include "base/console.h"
#include "base/progress.h"
#include "base/text.h"
#include "sweep/results.h"
#include "sweep/round_runs.h"
#include "sweep/supervisor.h"
#include "sweep/undecided.h"
#include "sweep/up_to_date.h"

#include <math.h>

static struct error *run_until_decided(struct runner *runner)
{
	TRY(round_runs_prepare(runner));
	for (;;) {
		TRY(round_runs_complete(runner));
		TRY(results_write(runner->state, NONE));
		uint32_t undecided = 0;
		if (!supervisor_stop_signal())
			TRY(undecided_extend(runner->state, &runner->backlog, &undecided));
		if (!undecided)
			return NULL;
		progress_clear();
		say("crossprof: %u variant%s undecided; adding rounds.", undecided,
		    undecided == 1 ? " is" : "s are");
	}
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
	AUTO(runner_fini) struct runner runner;
	runner_init(&runner, state);
	progress_step(0, 0, NAN, "reading the earlier runs' output");
	TRY(results_write(state, NONE));
	for (uint32_t variant = 0; variant < plan->variants.count; variant++)
		for (uint32_t number = 1; number <= state->variants[variant].repeats.count;
		     number++)
			TRY(runner_check_and_measure(&runner, variant, number));
	TRY(results_write(state, NONE));

	runner_update_backlog(&runner);
	TRY(up_to_date_build(&runner));
	TRY(up_to_date_run(&runner, run_until_decided));
	for (uint32_t variant = 0; variant < plan->variants.count; variant++)
		runner.variants[variant].awaits_count =
			state_needs_count(state, variant) && runner_can_run(&runner, variant);
	for (uint32_t variant = 0; variant < plan->variants.count; variant++)
		TRY(runner_count(&runner, variant));

	progress_clear();
	list_failures(&runner.failures);
	*failures = runner.failures.count;
	return NULL;
}
