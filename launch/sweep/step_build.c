#include "sweep/step_build.h"

#include "base/files.h"
#include "sweep/attempt.h"
#include "sweep/keep_opt_records.h"

struct error *step_build(struct step *step, uint32_t index)
{
	struct sweep_state *state = step->state;
	const struct plan_build *build = &state->plan->builds.items[index];
	AUTO(attempt_fini) struct attempt attempt;
	attempt_init(&attempt, step, index);
	const char *build_dir = attempt_keep(&attempt, state_build_dir(state, index));
	// The folder is emptied, or make would keep objects that were compiled with the old flags.
	TRY(tree_remove(build_dir));
	TRY(folder_make(build_dir));
	TRY(folder_make(attempt_path(&attempt, state->root, STORED_BUILD_LOGS)));
	if (build->scripts.build) {
		const char *log =
			attempt_keep(&attempt, stored_build_log(state->root, build->name));
		attempt.what = ATTEMPT_TEXT(&attempt, "the build of %s", build->name);
		attempt.command.text = build->scripts.build;
		attempt.command.output = attempt.command.errors = log;
		attempt.command.time_limit_s = state->plan->build_time_limit_s;
		AUTO(opt_record_search_fini) struct opt_record_search before = {0};
		AUTO(opt_record_search_fini) struct opt_record_search after = {0};
		opt_records_list(&before, state->plan->folder, build->scripts.build);
		TRY(attempt_execute(&attempt));
		if (step_has_failed(step))
			attempt_show_log(&attempt, log);
		opt_records_list(&after, state->plan->folder, build->scripts.build);
		TRY(opt_records_keep(&before, &after,
				     attempt_path(&attempt, build_dir, STORED_OPT_RECORDS)));
	}
	return step->outcome == OUTCOME_DONE ? state_save_build(state, index) : NULL;
}
