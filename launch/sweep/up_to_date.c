#include "sweep/up_to_date.h"

#include "base/console.h"
#include "base/files.h"
#include "base/progress.h"
#include "base/text.h"
#include "stored_sweep/writer.h"
#include "sweep/build_code.h"
#include "sweep/changes.h"
#include "sweep/failures.h"
#include "sweep/named_files.h"
#include "sweep/outdated.h"
#include "sweep/project_files.h"
#include "sweep/results.h"

#include "sweep/supervisor.h"

// A file that changes during this many passes will not come to rest.
#define MAX_PASSES 4

static struct error *set_aside(struct runner *runner)
{
	uint32_t outdated = 0;
	TRY(outdated_set_aside(runner->state, &outdated));
	TRY(failures_resume(runner->state));
	runner_update_backlog(runner);
	return results_write(runner->state, NONE);
}

static struct error *keeps_changing(const char *what)
{
	return error_advise(error_new("%s keep changing, so the variants cannot be compared", what),
			    "Leave the files above alone while the sweep runs, or run it in a copy "
			    "of the project.");
}

static bool has_notes(const struct sweep_state *state, uint32_t build)
{
	AUTO_FREE char *path = state_build_notes(state, build);
	AUTO(file_notes_fini) struct file_notes notes;
	file_notes_read(path, &notes);
	return notes.exists;
}

/** Whether the project has a source that was modified after @build was made. */
static bool has_newer_source(const struct sweep_state *state, uint32_t build)
{
	AUTO_FREE char *file =
		stored_build_file(state->root, state->plan->builds.items[build].name);
	AUTO(string_list_fini) string_list paths = {0};
	uint32_t budget = MAX_PROJECT_FILES;
	folder_list_files(state->plan->folder, "", &budget, &paths);
	struct stat built, status;
	ARRAY_EACH(path, &paths)
		if (path_has_source_name(*path) && stat(*path, &status) == 0 &&
		    stat(file, &built) == 0 && file_modified_ns(&status) > file_modified_ns(&built))
			return true;
	return false;
}

/** Give @build its @old_id back, and write its repeats anew, which adds their code keys. */
static struct error *keep_repeats(struct sweep_state *state, uint32_t build, const char *old_id)
{
	TRY(state_save_build_as(state, build, old_id));
	for (uint32_t variant = 0; variant < state->plan->variants.count; variant++) {
		const struct variant_state *own = &state->variants[variant];
		for (uint32_t i = 0; i < own->repeats.count; i++) {
			AUTO_FREE char *folder = state_repeat_folder(state, variant, i + 1);
			if (state->plan->variants.items[variant].build == build &&
			    own->repeats.items[i].is_done)
				TRY(state_save_repeat(state, variant, &own->repeats.items[i],
						      folder));
		}
	}
	return NULL;
}

/** Make @build again, which gives it notes. Its repeats are kept if its code is as before. */
static struct error *build_and_compare(struct runner *runner, uint32_t build)
{
	struct sweep_state *state = runner->state;
	const char *name = state->plan->builds.items[build].name;
	progress_clear();
	say("crossprof: %s has no notes of its sources; building it again to compare the code.",
	    name);
	AUTO_FREE char *build_dir = state_build_dir(state, build);
	uint64_t before = build_code_digest(build_dir);
	// The build has no file until it is done, so a sweep that is killed does not trust it.
	TRY(stored_build_remove(state->root, name));
	AUTO_FREE char *old_id = TAKE(state->build_ids[build]);
	runner->builds_left++;
	TRY(runner_build(runner, build));
	if (state->build_ids[build] && before && build_code_digest(build_dir) == before)
		return keep_repeats(state, build, old_id);
	AUTO_FREE char *new_id = TAKE(state->build_ids[build]);
	changes_forget_build(state, build);
	state->build_ids[build] = TAKE(new_id);
	if (supervisor_stop_signal())
		return NULL;
	progress_clear();
	say("crossprof: the code of %s is not known to be as before, which outdates its runs.",
	    name);
	return set_aside(runner);
}

/** Version 0.1.0 kept no notes. Its builds are checked once they have a newer rival or source. */
static struct error *check_builds_without_notes(struct runner *runner)
{
	const struct sweep_state *state = runner->state;
	AUTO_ARRAY index_list unknown = {0};
	bool has_rival = false;
	for (uint32_t build = 0; build < state->plan->builds.count; build++) {
		if (!state->build_ids[build] || !state->plan->builds.items[build].scripts.build)
			continue;
		if (has_notes(state, build))
			has_rival = true;
		else
			ARRAY_PUSH(&unknown, build);
	}
	ARRAY_EACH(build, &unknown)
		has_rival = has_rival || has_newer_source(state, *build);
	ARRAY_EACH(build, &unknown)
		if (has_rival && !supervisor_stop_signal())
			TRY(build_and_compare(runner, *build));
	return NULL;
}

static bool is_given_up(const struct sweep_state *state, uint32_t build)
{
	for (uint32_t variant = 0; variant < state->plan->variants.count; variant++)
		if (state->plan->variants.items[variant].build == build &&
		    !state->variants[variant].is_given_up)
			return false;
	return true;
}

struct error *up_to_date_build(struct runner *runner)
{
	struct sweep_state *state = runner->state;
	const struct plan *plan = state->plan;
	for (uint32_t pass = 1;; pass++) {
		for (uint32_t build = 0; build < plan->builds.count; build++)
			if (pass == 1 || !is_given_up(state, build))
				TRY(runner_build(runner, build));
		TRY(check_builds_without_notes(runner));
		if (supervisor_stop_signal() || !changes_find(state, CHANGES_IN_SOURCES))
			return NULL;
		TRY(set_aside(runner));
		if (pass == MAX_PASSES)
			return keeps_changing("the sources");
		for (uint32_t build = 0; build < plan->builds.count; build++)
			runner->builds_left +=
				!state->build_ids[build] && !is_given_up(state, build);
	}
}

struct error *up_to_date_run(struct runner *runner, struct error *(*run)(struct runner *runner))
{
	struct sweep_state *state = runner->state;
	for (uint32_t pass = 1;; pass++) {
		TRY(run(runner));
		if (supervisor_stop_signal() || !changes_find(state, CHANGES_IN_INPUTS))
			return NULL;
		for (uint32_t variant = 0; variant < state->plan->variants.count; variant++) {
			state->variants[variant].attempts = 0;
			state->variants[variant].next_interim_test = (struct interim_test){0};
			runner->variants[variant].last_number = 0;
		}
		TRY(set_aside(runner));
		if (pass == MAX_PASSES)
			return keeps_changing("the inputs");
	}
}
