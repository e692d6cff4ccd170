#include "sweep/step_post_run.h"

#include "base/files.h"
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
	return post_run == POST_RUN_METRIC ? answer_number(buffer_text(&text), metric) : NULL;
}

struct error *post_run_execute(struct attempt *attempt, enum post_run post_run, const char *folder,
			       double *metric)
{
	attempt->command.text = post_run_command(attempt->step->state->plan, post_run);
	attempt->command.output = attempt_keep(attempt, stored_post_run_output(folder, post_run));
	attempt->command.errors = attempt_keep(attempt, stored_post_run_log(folder, post_run));
	TRY(attempt_execute(attempt));
	struct error *fault =
		attempt->step->outcome == OUTCOME_DONE
			? parse_post_run_output(attempt->command.output, post_run, metric)
			: NULL;
	if (fault)
		attempt_fail(attempt, fault->cause);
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
	TRY(post_run_execute(&attempt, post_run, folder, &repeat->metric));
	repeat->has_passed[post_run] = step->outcome == OUTCOME_DONE;
	repeat->has_failed[post_run] = step_has_failed(step);
	return state_save_repeat(state, index, repeat, folder);
}
