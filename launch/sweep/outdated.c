#include "sweep/outdated.h"

#include "base/files.h"
#include "stored_sweep/failed_runs.h"
#include "stored_sweep/writer.h"
#include "sweep/folder.h"

struct error *outdated_move(const char *folder, const char *name)
{
	AUTO_FREE char *from = stored_path(folder, name);
	AUTO_FREE char *outdated = stored_path(folder, STORED_OUTDATED);
	TRY(folder_make(outdated));
	for (unsigned age = 1;; age++) {
		AUTO_FREE char *to = xformat("%s/%u-%s", outdated, age, name);
		if (!path_exists(to))
			return folder_replace(from, to);
	}
}

static struct error *set_aside_in_variant(const struct sweep_state *state, uint32_t variant,
					  uint32_t *outdated)
{
	const struct variant_state *own = &state->variants[variant];
	AUTO_FREE char *folder = state_variant_folder(state, variant);
	AUTO(string_list_fini) string_list names = {0};
	if (path_is_folder(folder))
		TRY(folder_list(folder, &names));
	ARRAY_EACH(name, &names) {
		uint32_t number = stored_repeat_number(*name);
		AUTO_FREE char *path = stored_path(folder, *name);
		AUTO_FREE char *failed = stored_interrupted_folder(path);
		if (failed) {
			TRY(folder_replace(path, failed));
		} else if (number && (number > own->repeats.count ||
				      !own->repeats.items[number - 1].is_done)) {
			TRY(outdated_move(folder, *name));
			++*outdated;
		}
	}
	return NULL;
}

struct error *outdated_set_aside(const struct sweep_state *state, uint32_t *outdated)
{
	const struct plan *plan = state->plan;
	for (uint32_t build = 0; build < plan->builds.count; build++)
		if (!state->build_ids[build])
			TRY(stored_build_remove(state->root, plan->builds.items[build].name));
	for (uint32_t variant = 0; variant < plan->variants.count; variant++)
		TRY(set_aside_in_variant(state, variant, outdated));
	return NULL;
}
