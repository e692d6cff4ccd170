#include "sweep/failures.h"

#include "base/console.h"
#include "base/files.h"
#include "base/text.h"
#include "stored_sweep/failed_runs.h"
#include "stored_sweep/reader.h"
#include "sweep/outdated.h"

static bool has_number(const index_list *numbers, uint32_t wanted)
{
	ARRAY_EACH(number, numbers)
		if (*number == wanted)
			return true;
	return false;
}

/** Judge the attempt in the folder @name, which @has_failed as `compare` would see it. */
static struct error *resume_attempt(struct sweep_state *state, uint32_t variant, const char *name,
				    bool has_failed)
{
	struct variant_state *own = &state->variants[variant];
	AUTO_FREE char *folder = state_variant_folder(state, variant);
	AUTO_FREE char *path = stored_path(folder, name);
	AUTO(stored_repeat_fini) struct stored_repeat attempt;
	TRY(stored_repeat_read(path, &attempt));
	if (attempt.exists && !has_failed)
		return NULL;
	// An attempt of format 1 has no definition, so it goes with the variant's repeats.
	if (own->has_new_inputs)
		return outdated_move(folder, name);
	if (attempt.exists ? !state_is_current(state, variant, &attempt)
			   : !has_failed || !state_has_runs(own))
		return outdated_move(folder, name);
	own->has_failed_run = true;
	return attempt.exists ? NULL
			      : state_save_repeat(state, variant,
						  &(struct repeat){.failure = "it failed"}, path);
}

struct error *failures_resume(struct sweep_state *state)
{
	for (uint32_t variant = 0; variant < state->plan->variants.count; variant++) {
		AUTO_FREE char *folder = state_variant_folder(state, variant);
		AUTO(string_list_fini) string_list names = {0};
		AUTO_ARRAY index_list failed = {0};
		if (path_is_folder(folder))
			TRY(folder_list(folder, &names));
		TRY(stored_failed_runs(folder, &failed));
		state->variants[variant].has_failed_run = false;
		ARRAY_EACH(name, &names) {
			uint32_t number = stored_failed_number(*name);
			if (number != NONE)
				TRY(resume_attempt(state, variant, *name,
						   has_number(&failed, number)));
		}
		state->variants[variant].has_new_inputs = false;
	}
	return NULL;
}

void failures_explain(const struct sweep_state *state)
{
	for (uint32_t variant = 0; variant < state->plan->variants.count; variant++) {
		const struct variant_state *own = &state->variants[variant];
		if (!own->has_failed_run || !state_has_runs(own))
			continue;
		const char *name = state->plan->variants.items[variant].name;
		AUTO_FREE char *folder = stored_variant_folder(state->folder, name);
		AUTO_FREE char *quoted = shell_word(folder);
		say("crossprof: %s has failed in a run, so it gets no place until its build or its "
		    "run "
		    "changes.",
		    name);
		say("  If the fault was not its own, clear it with: rm -r %s/failed-*", quoted);
	}
}
