#include "sweep/step_count.h"

#include "base/console.h"
#include "base/files.h"
#include "profile/profile.h"
#include "sweep/results.h"
#include "sweep/step_post_run.h"

#include <unistd.h>

// A counting run gets this many times the time limit, and some more for its plan and the roofs.
#define COUNT_SLOWDOWN 4
#define COUNT_SET_UP_S 60

/** Count into the run @staged, with the logs in @folder. */
static struct error *run_counted(struct step *step, uint32_t index, const char *folder,
				 const char *staged)
{
	const struct sweep_state *state = step->state;
	const struct plan_variant *variant = &state->plan->variants.items[index];
	AUTO(attempt_fini) struct attempt attempt;
	attempt_init(&attempt, step, variant->build);
	attempt.what = ATTEMPT_TEXT(&attempt, "the counting run of %s", variant->name);
	attempt_set_run_variables(&attempt, variant, 0, folder);
	AUTO(string_list_fini) string_list options = {0};
	ARRAY_EACH(option, &state->plan->record_options)
		if (strcmp(*option, "--no-agent") == 0)
			ARRAY_PUSH(&options, xstrdup(*option));
	attempt.command.text = attempt_keep(
		&attempt, shell_wrap_run(state->plan->builds.items[variant->build].scripts.run,
					 "count", staged, &options));
	attempt.command.output = attempt_path(&attempt, folder, STORED_STDOUT);
	attempt.command.errors = attempt_path(&attempt, folder, STORED_RECORD_LOG);
	attempt.command.time_limit_s =
		attempt.command.time_limit_s > 0
			? COUNT_SLOWDOWN * attempt.command.time_limit_s + COUNT_SET_UP_S
			: 0;
	TRY(attempt_execute(&attempt));
	if (step_has_failed(step)) {
		attempt_show_log(&attempt, attempt_path(&attempt, folder, STORED_STDERR));
		attempt_show_log(&attempt, attempt_path(&attempt, folder, STORED_RECORD_LOG));
	}
	return NULL;
}

static struct error *check_counted(struct step *step, uint32_t index, const char *folder)
{
	const struct plan_variant *variant = &step->state->plan->variants.items[index];
	AUTO(attempt_fini) struct attempt attempt;
	attempt_init(&attempt, step, variant->build);
	attempt_set_run_variables(&attempt, variant, 0, folder);
	attempt.what = ATTEMPT_TEXT(&attempt, "`check` on the counting run of %s", variant->name);
	TRY(post_run_execute(&attempt, POST_RUN_CHECK, folder, NULL, NULL));
	AUTO_FREE char *difference =
		step->outcome == OUTCOME_DONE
			? results_compare_answer(step->state, index, attempt.command.output)
			: NULL;
	if (difference)
		attempt_fail(&attempt,
			     ATTEMPT_TEXT(&attempt, "found a wrong answer: %s", difference));
	if (step_has_failed(step))
		say("  Its counts are not kept, since it may have done other work than the timed "
		    "runs. Its logs are in %s.",
		    attempt_path_as_typed(&attempt, folder));
	return NULL;
}

/** Give the file @from the second name @to, or copy it where there are no hard links. */
static struct error *link_or_copy(const char *from, const char *to)
{
	if (link(from, to) == 0)
		return NULL;
	AUTO_BUFFER struct buffer content = {0};
	TRY(file_read(from, SIZE_MAX / 2, &content));
	return file_write(to, &content);
}

struct error *step_count(struct step *step, uint32_t index)
{
	const struct sweep_state *state = step->state;
	uint32_t number = 1;
	while (!state->variants[index].repeats.items[number - 1].is_done)
		number++;
	AUTO_FREE char *repeat = state_repeat_folder(state, index, number);
	AUTO_FREE char *profile = stored_path(repeat, RUN_PROFILE);

	// The counts go into a copy of the first repeat, which replaces it once the answer is known
	// to be right. `count` writes a new file, so a second name for the old one is copy enough.
	AUTO_FREE char *variant = state_variant_folder(state, index);
	AUTO_FREE char *folder = stored_path(variant, STORED_COUNTING_RUN);
	AUTO_FREE char *staged = stored_path(folder, STORED_STAGED_RUN);
	AUTO_FREE char *counted = stored_path(staged, RUN_PROFILE);
	TRY(tree_remove(folder));
	TRY(folder_make(staged));
	TRY(link_or_copy(profile, counted));
	TRY(run_counted(step, index, folder, staged));
	if (step->outcome == OUTCOME_DONE && state->plan->check)
		TRY(check_counted(step, index, folder));
	if (step->outcome == OUTCOME_DONE)
		TRY(file_publish(counted, profile));
	return tree_remove(staged);
}
