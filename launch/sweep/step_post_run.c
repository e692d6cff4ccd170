#include "sweep/step_post_run.h"

#include "base/console.h"
#include "base/files.h"
#include "base/text.h"
#include "sweep/files_read.h"
#include "sweep/results.h"

static struct error *parse_post_run_output(const char *path, enum post_run post_run, double *metric)
{
	AUTO_BUFFER struct buffer text = {0};
	struct error *error = file_read(path, RESULTS_MAX_ANSWER_SIZE, &text);
	if (error && text.length > RESULTS_MAX_ANSWER_SIZE) {
		error_free(error);
		return error_new("printed more than the limit of %d MiB",
				 RESULTS_MAX_ANSWER_SIZE >> 20);
	}
	if (error)
		return error_wrap(error, "lost its output");
	if (strlen(buffer_text(&text)) != text.length)
		return error_new("printed binary data instead of text");
	if (post_run == POST_RUN_CHECK && answer_is_blank(buffer_text(&text)))
		return error_advise(
			error_new("printed nothing"),
			"Make it print the answer. After a test such as cmp, add a line "
			"`echo ok`.");
	return post_run == POST_RUN_METRIC ? answer_number(buffer_text(&text), metric) : NULL;
}

/** Figures from a fixed table can be ranked, but a fixed answer checks nothing. */
static struct error *check_files_read(struct attempt *attempt, struct files_read *files,
				      enum post_run post_run, struct run_period period)
{
	const struct sweep_state *state = attempt->step->state;
	AUTO_FREE char *stale =
		files_read_find_stale(files, state, period, post_run == POST_RUN_CHECK);
	if (!stale)
		return NULL;
	const char *here = ATTEMPT_TEXT(attempt, "%s/", state->plan->folder);
	return error_advise(error_new("read %s, which this run did not write",
				      stale + (starts_with(stale, here) ? strlen(here) : 0)),
			    "Have every run write that file, best in $RUN_DIR.");
}

struct error *post_run_execute(struct attempt *attempt, enum post_run post_run, const char *folder,
			       const struct run_period *period, double *metric)
{
	attempt->command.text = post_run_command(attempt->step->state->plan, post_run);
	attempt->command.output = attempt_keep(attempt, stored_post_run_output(folder, post_run));
	attempt->command.errors = attempt_keep(attempt, stored_post_run_log(folder, post_run));
	AUTO(files_read_fini) struct files_read files = {.inotify = -1};
	if (period)
		files_read_init(&files, attempt->step->state, &attempt->command, folder);
	TRY(attempt_execute(attempt));
	bool is_done = attempt->step->outcome == OUTCOME_DONE;
	struct error *fault =
		is_done && period ? check_files_read(attempt, &files, post_run, *period) : NULL;
	if (is_done && !fault)
		fault = parse_post_run_output(attempt->command.output, post_run, metric);
	if (fault)
		attempt_fail(attempt, fault->cause);
	if (fault && fault->remedy)
		say("  %s", fault->remedy);
	error_free(fault);
	if (step_has_failed(attempt->step)) {
		bool has_output = attempt_show_log(attempt, attempt->command.output);
		if (!attempt_show_log(attempt, attempt->command.errors) && !has_output)
			attempt_show_log(attempt, attempt_path(attempt, folder, STORED_STDOUT));
	}
	return NULL;
}

struct error *step_post_run(struct step *step, uint32_t index, uint32_t number,
			    enum post_run post_run)
{
	struct sweep_state *state = step->state;
	const struct plan_variant *variant = &state->plan->variants.items[index];
	struct repeat *repeat = &state->variants[index].repeats.items[number - 1];
	const char *name = post_run_names[post_run];
	AUTO(attempt_fini) struct attempt attempt;
	attempt_init(&attempt, step, variant->build);
	const char *folder = attempt_keep(&attempt, state_repeat_folder(state, index, number));
	attempt_set_run_variables(&attempt, variant, number, folder);
	attempt.what =
		ATTEMPT_TEXT(&attempt, "`%s` on repeat %u of %s", name, number, variant->name);

	// Saving first makes the repeat forget an earlier command, before its output is replaced.
	TRY(state_save_repeat(state, index, repeat, folder));
	TRY(post_run_execute(&attempt, post_run, folder, &repeat->period, &repeat->metric));
	repeat->has_passed[post_run] = step->outcome == OUTCOME_DONE;
	repeat->has_failed[post_run] = step_has_failed(step);
	return state_save_repeat(state, index, repeat, folder);
}
