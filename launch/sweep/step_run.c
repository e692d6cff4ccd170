#include "sweep/step_run.h"

#include "base/console.h"
#include "base/files.h"
#include "base/system.h"
#include "job/command_watch.h"
#include "profile/reader.h"
#include "raw/run.h"
#include "raw_format.h"
#include "stored_sweep/failed_runs.h"
#include "sweep/folder.h"
#include "sweep/hot_code_check.h"

#include <unistd.h>

/** Fail the run unless its profile is whole and of the right code. True if the code is wrong. */
static bool check_profile(struct attempt *attempt, uint32_t build, const char *staging)
{
	const char *path = ATTEMPT_TEXT(attempt, "%s/" STORED_STAGED_RUN "/" RUN_PROFILE, staging);
	AUTO(profile_fini) struct profile profile = {0};
	struct error *error = profile_load(path, &profile);
	bool is_complete = !error && profile.summary.complete;
	error_free(error);
	AUTO_FREE char *misbuilt =
		is_complete ? hot_code_check(attempt->step->state, build, &profile) : NULL;
	if (!is_complete)
		attempt_fail(attempt, path_exists(path) ? "is incomplete" : "left no profile");
	else if (misbuilt)
		attempt_fail(attempt, misbuilt);
	return misbuilt;
}

/** Show the program's logs, and that of the set-up and `record` if the fault may be theirs. */
static void show_run_logs(struct attempt *attempt, const char *folder)
{
	const char *run = attempt_path(attempt, folder, STORED_STAGED_RUN);
	AUTO(manifest_fini) struct manifest manifest = {0};
	manifest_read(run, &manifest);
	bool has_started = path_exists(attempt_path(attempt, folder, STORED_STDERR));
	attempt_show_log(attempt, attempt_path(attempt, folder, STORED_STDOUT));
	attempt_show_log(attempt, attempt_path(attempt, folder, STORED_STDERR));
	if (!has_started || !attempt->result.status ||
	    (manifest.ended && !manifest.status && !attempt->result.failed_in_pipeline))
		attempt_show_log(attempt, attempt_path(attempt, folder, STORED_RECORD_LOG));
	else
		say("  Its logs are in %s.", attempt_path_as_typed(attempt, folder));
}

/** Save @repeat in @staging, and tell the time by the clock that dates files there. */
static struct error *save_attempt(struct attempt *attempt, uint32_t index,
				  const struct repeat *repeat, const char *staging,
				  uint64_t *now_ns)
{
	TRY(folder_make(staging)); // The run may have removed it.
	TRY(state_save_repeat(attempt->step->state, index, repeat, staging));
	const char *path = attempt_path(attempt, staging, STORED_REPEAT_FILE);
	struct stat status;
	if (stat(path, &status) < 0)
		return error_from_errno("cannot read %s", path);
	*now_ns = file_modified_ns(&status);
	return NULL;
}

/** Make a temporary folder, *@staging, and the command. Repeat 0 is a warm-up, and not recorded. */
static struct error *stage(struct attempt *attempt, uint32_t index, uint32_t number,
			   struct repeat *repeat, const char **staging)
{
	struct step *step = attempt->step;
	struct sweep_state *state = step->state;
	const struct plan_variant *variant = &state->plan->variants.items[index];
	*staging = attempt_keep(attempt,
				stored_new_attempt_folder(state->root, variant->name, number));
	repeat->times_whole_command = !state->times_programs_only;
	TRY(save_attempt(attempt, index, repeat, *staging, &repeat->period.start_ns));
	attempt_set_run_variables(attempt, variant, number, *staging);
	ARRAY_PUSH(&attempt->own_variables,
		   (struct variable){.name = PROGRAMS_ONLY_VARIABLE,
				     .value = state->times_programs_only ? "1" : ""});
	const char *build_dir = attempt_keep(attempt, state_build_dir(state, variant->build));
	AUTO(string_list_fini) string_list options = {0};
	ARRAY_EACH(option, &state->plan->record_options)
		ARRAY_PUSH(&options, xstrdup(*option));
	if (path_is_folder(build_dir))
		ARRAY_PUSH(&options, xformat("--remarks=%s", build_dir));
	AUTO_FREE char *text = shell_wrap_run(
		state->plan->builds.items[variant->build].scripts.run, "record -o",
		number ? attempt_path(attempt, *staging, STORED_STAGED_RUN) : NULL, &options);
	attempt->command.text = intern(&attempt->strings, text);
	attempt->command.output = attempt_path(attempt, *staging, STORED_STDOUT);
	attempt->command.errors = attempt_path(attempt, *staging, STORED_RECORD_LOG);
	return NULL;
}

/** Complete @repeat, whose command has run. Its folder is set aside unless it succeeded. */
static struct error *conclude(struct attempt *attempt, uint32_t index, uint32_t number,
			      struct repeat *repeat, const char *staging)
{
	struct step *step = attempt->step;
	struct sweep_state *state = step->state;
	bool is_misbuilt =
		number && attempt->step->outcome == OUTCOME_DONE &&
		check_profile(attempt, state->plan->variants.items[index].build, staging);
	repeat->elapsed_s = step->elapsed_s;
	repeat->failure = step->failure;
	TRY(save_attempt(attempt, index, repeat, staging, &repeat->period.end_ns));
	ARRAY_PUSH(&state->run_periods, repeat->period);
	if (step->outcome == OUTCOME_DONE)
		return NULL;

	state->variants[index].has_failed_run |= step_has_failed(step);
	const char *failed =
		attempt_keep(attempt, step_has_failed(step) ? stored_failed_folder(staging)
							    : stored_interrupted_folder(staging));
	TRY(folder_replace(staging, failed));
	if (is_misbuilt)
		say("  `build` must compile that code, and `run` must start this build's program.");
	else if (step_has_failed(attempt->step))
		show_run_logs(attempt, failed);
	return NULL;
}

struct error *step_warm_up(struct step *step, uint32_t index)
{
	const struct plan_variant *variant = &step->state->plan->variants.items[index];
	AUTO(attempt_fini) struct attempt attempt;
	attempt_init(&attempt, step, variant->build);
	attempt.what = ATTEMPT_TEXT(&attempt, "the warm-up of %s", variant->name);
	const char *staging;
	struct repeat repeat = {0};
	TRY(stage(&attempt, index, 0, &repeat, &staging));
	TRY(attempt_execute(&attempt));
	TRY(conclude(&attempt, index, 0, &repeat, staging));
	return step->outcome == OUTCOME_DONE ? tree_remove(staging) : NULL;
}

static struct error *unstage_run(struct attempt *attempt, const char *staging)
{
	static const char *const parts[] = {RUN_PROFILE, RAW_FOLDER};
	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		const char *from =
			ATTEMPT_TEXT(attempt, "%s/" STORED_STAGED_RUN "/%s", staging, parts[i]);
		if (path_exists(from))
			TRY(folder_replace(from,
					   ATTEMPT_TEXT(attempt, "%s/%s", staging, parts[i])));
	}
	rmdir(attempt_path(attempt, staging, STORED_STAGED_RUN));
	return NULL;
}

struct error *staged_run_init(struct staged_run *run, struct step *step, uint32_t index,
			      uint32_t number, uint64_t round, struct interim_test interim_test)
{
	const struct plan_variant *variant = &step->state->plan->variants.items[index];
	*run = (struct staged_run){
		.variant = index,
		.number = number,
		.repeat = {.is_done = true, .stamp.round = round, .interim_test = interim_test},
	};
	attempt_init(&run->attempt, step, variant->build);
	run->attempt.what = ATTEMPT_TEXT(&run->attempt, "repeat %u of %s", number, variant->name);
	return stage(&run->attempt, index, number, &run->repeat, &run->folder);
}

void staged_run_fini(struct staged_run *run)
{
	attempt_fini(&run->attempt);
}

struct error *staged_run_store(struct staged_run *run)
{
	struct attempt *attempt = &run->attempt;
	struct sweep_state *state = attempt->step->state;
	TRY(conclude(attempt, run->variant, run->number, &run->repeat, run->folder));
	if (attempt->step->outcome != OUTCOME_DONE)
		return NULL;

	TRY(unstage_run(attempt, run->folder));
	TRY(folder_replace(
		run->folder,
		attempt_keep(attempt, state_repeat_folder(state, run->variant, run->number))));
	ARRAY_EXTEND(&state->variants[run->variant].repeats, run->number);
	state->variants[run->variant].repeats.items[run->number - 1] = run->repeat;
	return NULL;
}

struct error *step_run(struct step *step, uint32_t index, uint32_t number, uint64_t round,
		       struct interim_test interim_test)
{
	AUTO(staged_run_fini) struct staged_run run;
	TRY(staged_run_init(&run, step, index, number, round, interim_test));
	TRY(attempt_execute(&run.attempt));
	return staged_run_store(&run);
}
