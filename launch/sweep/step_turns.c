#include "sweep/step_turns.h"

#include "base/files.h"
#include "profile/reader.h"
#include "profile/thread_list.h"
#include "sweep/step_run.h"
#include "sweep/turn_taking.h"
#include "turn_clock.h"

#include <limits.h>
#include <math.h>
#include <unistd.h>

typedef ARRAY(struct staged_run) staged_list;

static void staged_list_fini(staged_list *list)
{
	ARRAY_EACH(staged, list)
		staged_run_fini(staged);
	free(list->items);
}

static struct turn_run describe(struct staged_run *staged, const struct turn_member *member)
{
	struct attempt *attempt = &staged->attempt;
	const struct sweep_state *state = member->step.state;
	const struct plan_variant *variant = &state->plan->variants.items[member->variant];
	const char *clock_path = attempt_path(attempt, staged->folder, STORED_TURN_CLOCK);
	ARRAY_PUSH(&attempt->own_variables,
		   (struct variable){.name = TURN_CLOCK_VARIABLE, .value = clock_path});
	// Without this, a job step would wait for the CPUs that a stopped one holds.
	ARRAY_PUSH(&attempt->own_variables,
		   (struct variable){.name = "SLURM_OVERLAP", .value = "1"});
	return (struct turn_run){
		.name = variant->name,
		.command = &attempt->command,
		.folder = staged->folder,
		.clock_path = clock_path,
		.build_dir = attempt_keep(attempt, state_build_dir(state, variant->build)),
		.expected_s = member->needs->command_s ? member->needs->command_s : NAN,
	};
}

/** Times can be set against each other only if all are known. */
static void level_expectations(struct turn_round *round)
{
	double sum_s = 0;
	uint32_t known = 0;
	for (uint32_t i = 0; i < round->count; i++) {
		known += !isnan(round->runs[i].expected_s);
		sum_s += fmax(round->runs[i].expected_s, 0);
	}
	for (uint32_t i = 0; known && i < round->count; i++)
		if (isnan(round->runs[i].expected_s))
			round->runs[i].expected_s = sum_s / known;
}

/** Processes on other hosts were never stopped. */
static struct error *check_host(struct staged_run *staged)
{
	char here[HOST_NAME_MAX + 1] = "";
	gethostname(here, sizeof here - 1);
	AUTO(thread_list_fini) struct thread_list list = {0};
	error_free(thread_list_load(&list, ATTEMPT_TEXT(&staged->attempt,
							"%s/" STORED_STAGED_RUN "/" RUN_PROFILE,
							staged->folder)));
	ARRAY_EACH(host, &list.hosts)
		if (host->name && strcmp(host->name, here) != 0)
			return error_advise(
				error_new("%s ran on %s, but runs can take turns only on the "
					  "sweep's own host, %s",
					  staged->attempt.what, host->name, here),
				"Remove `turns`, or run the sweep and the whole job on one host.");
	return NULL;
}

static void learn(struct turn_needs *needs, const struct turn_run *run, bool is_complete)
{
	if (run->peak_bytes > needs->memory_bytes)
		needs->memory_bytes = run->peak_bytes;
	if (is_complete && run->command_s && !run->result.status)
		needs->command_s = run->command_s;
}

struct error *step_turns(struct turn_member *members, uint32_t count, uint64_t round_id,
			 uint64_t room_bytes)
{
	const struct sweep_state *state = members[0].step.state;
	AUTO(staged_list_fini) staged_list staged = {.items = xcalloc(count, sizeof *staged.items)};
	AUTO_FREE struct turn_run *runs = xcalloc(count, sizeof *runs);
	for (uint32_t i = 0; i < count; i++) {
		struct turn_member *member = &members[i];
		TRY(staged_run_init(&staged.items[staged.count++], &member->step, member->variant,
				    member->number, round_id, member->interim_test));
		runs[i] = describe(&staged.items[i], member);
	}
	struct turn_round round = {.runs = runs,
				   .count = count,
				   .turn_s = state->plan->turn_s,
				   .room_bytes = room_bytes,
				   .root = state->root};
	level_expectations(&round);
	struct error *error = turns_take(&round);
	for (uint32_t i = 0; !error && i < count; i++)
		error = check_host(&staged.items[i]);

	bool is_complete = !error && round.outcome == TURNS_COMPLETE;
	for (uint32_t i = 0; i < count; i++) {
		learn(members[i].needs, &runs[i], is_complete);
		staged.items[i].attempt.result = runs[i].result;
		staged.items[i].repeat.turns = runs[i].turns;
		members[i].step.outcome = OUTCOME_STOPPED;
		if (is_complete)
			attempt_conclude(&staged.items[i].attempt);
		struct error *unstored = staged_run_store(&staged.items[i]);
		if (error)
			error_free(unstored);
		else
			error = unstored;
	}
	return error;
}
