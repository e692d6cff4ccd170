#include "sweep/inputs.h"

#include "sweep/environment.h"
#include "sweep/named_files.h"
#include "sweep/project_files.h"

const string_list *inputs_environment(struct sweep_state *state, uint32_t build)
{
	string_list *environment = &state->environments[build];
	if (!environment->count && !environment_read(state, build, environment)) {
		string_list_fini(environment);
		*environment = (string_list){0};
	}
	return environment->count ? environment : NULL;
}

char *inputs_notes_path(const struct sweep_state *state, uint32_t variant, uint32_t number)
{
	AUTO_FREE char *folder = state_repeat_folder(state, variant, number);
	return stored_path(folder, STORED_INPUTS);
}

void inputs_list(const struct sweep_state *state, uint32_t index, uint32_t number,
		 const string_list *environment, string_list *paths)
{
	const struct plan_variant *variant = &state->plan->variants.items[index];
	const struct plan_build *build = &state->plan->builds.items[variant->build];
	AUTO(string_list_fini) string_list own = {0};
	ARRAY_EACH(entry, environment)
		ARRAY_PUSH(&own, xstrdup(*entry));
	for (uint32_t i = build->variables.count; i < variant->variables.count; i++)
		environment_set(&own, variant->variables.items[i].name,
				variant->variables.items[i].value);
	environment_set(&own, "SWEEP_VARIANT", variant->name);
	ARRAY_PUSH(&own, xformat("SWEEP_REPEAT=%u", number));
	named_files_list(build->scripts.run, &own, true, paths);
}

/** Add a note for each named file that @notes lacks. */
static void add_new(struct sweep_state *state, uint32_t variant, uint32_t number, enum file_use use,
		    struct file_notes *notes)
{
	const struct plan *plan = state->plan;
	const string_list *environment =
		inputs_environment(state, plan->variants.items[variant].build);
	AUTO(string_list_fini) string_list paths = {0};
	if (environment)
		inputs_list(state, variant, number, environment, &paths);
	ARRAY_EACH(path, &paths) {
		const char *name = file_note_name(plan->folder, *path);
		if (interner_find(&notes->strings, name) == NONE &&
		    !path_is_sweeps_own(state, *path))
			file_notes_add(notes, name, use, *path);
	}
}

void inputs_begin(struct sweep_state *state, uint32_t variant, uint32_t number,
		  struct file_notes *notes)
{
	*notes = (struct file_notes){0};
	add_new(state, variant, number, USE_READ, notes);
}

struct error *inputs_end(struct sweep_state *state, uint32_t variant, uint32_t number,
			 struct file_notes *notes)
{
	ARRAY_EACH(note, notes) {
		AUTO_FREE char *path = file_note_path(state->plan->folder, note->name);
		if (file_stamp(path) != note->stamp)
			note->use = USE_REWRITTEN;
	}
	add_new(state, variant, number, USE_PRODUCT, notes);
	AUTO_FREE char *path = inputs_notes_path(state, variant, number);
	return file_notes_write(path, notes);
}
