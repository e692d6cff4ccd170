#include "sweep/changes.h"

#include "base/console.h"
#include "base/digest.h"
#include "base/files.h"
#include "base/progress.h"
#include "base/text.h"
#include "sweep/environment.h"
#include "sweep/inputs.h"
#include "sweep/project_files.h"

#define SHOWN_NAMES 5

/** The notes of a build, or of a repeat. */
struct step_notes {
	uint32_t owner;  // the build, or the variant
	uint32_t number; // the repeat's number; 0 for a build
	char *path;
	struct file_notes notes;
};

/** What all the notes together say of one file. */
struct file_history {
	bool is_made;          // A build wrote it, or a run created it.
	bool is_read;          // A step left it as it was.
	bool is_left_by_build; // It is as some build that rewrote it left it.
	uint32_t rewriting_runs;
};

struct survey {
	struct sweep_state *state;
	bool is_dry_run;
	ARRAY(struct step_notes) steps;
	struct interner names;
	ARRAY(struct file_history) histories; // These are in the order of the names.
	struct interner changed;              // the names to show
	struct interner affected;             // the builds or variants to show
};

static void survey_fini(struct survey *survey)
{
	ARRAY_EACH(step, &survey->steps) {
		free(step->path);
		file_notes_fini(&step->notes);
	}
	free(survey->steps.items);
	free(survey->histories.items);
	interner_fini(&survey->names);
	interner_fini(&survey->changed);
	interner_fini(&survey->affected);
}

static struct file_history *history_of(struct survey *survey, const char *name)
{
	uint32_t index = interner_number(&survey->names, name);
	ARRAY_EXTEND(&survey->histories, (size_t)index + 1);
	return &survey->histories.items[index];
}

static void add_step(struct survey *survey, uint32_t owner, uint32_t number, char *path)
{
	struct step_notes step = {.owner = owner, .number = number, .path = path};
	file_notes_read(path, &step.notes);
	ARRAY_EACH(note, &step.notes) {
		if (note->use == USE_PROGRAM || note->use == USE_VARIABLE)
			continue;
		struct file_history *history = history_of(survey, note->name);
		history->is_read |= note->use == USE_READ;
		history->is_made |= note->use == USE_PRODUCT;
		history->rewriting_runs += note->use == USE_REWRITTEN && number;
		if (note->use == USE_REWRITTEN && !number) {
			AUTO_FREE char *file =
				file_note_path(survey->state->plan->folder, note->name);
			history->is_made = true;
			history->is_left_by_build |=
				!file_stamp(file) || file_note_holds(note, file);
		}
	}
	ARRAY_PUSH(&survey->steps, step);
}

static bool has_file_changed(struct survey *survey, const struct step_notes *step,
			     struct file_note *note)
{
	const struct file_history *history = history_of(survey, note->name);
	if (history->rewriting_runs > 1 || (history->rewriting_runs && !history->is_read))
		return false;
	// A source that builds patch in place is the user's too.
	if (note->use == USE_REWRITTEN && !step->number)
		return !history->is_left_by_build && path_has_source_name(note->name);
	AUTO_FREE char *path = file_note_path(survey->state->plan->folder, note->name);
	return !history->is_made && !file_note_holds(note, path);
}

static const string_list *environment_of(struct survey *survey, uint32_t build)
{
	if (survey->is_dry_run && survey->state->plan->builds.items[build].scripts.setup)
		return NULL;
	return inputs_environment(survey->state, build);
}

static bool has_changed(struct survey *survey, const struct step_notes *step,
			struct file_note *note)
{
	if (note->use != USE_PROGRAM && note->use != USE_VARIABLE)
		return has_file_changed(survey, step, note);
	const string_list *environment = step->number ? NULL : environment_of(survey, step->owner);
	if (!environment)
		return false;
	if (note->use == USE_VARIABLE)
		return note->digest != digest_text(0, environment_get(environment, note->name));
	// The nodes that run a sweep's jobs may lack the compiler, which changes no build.
	AUTO_FREE char *path = environment_find_program(environment, note->name);
	return path && !file_note_holds(note, path);
}

static bool is_outdated(struct survey *survey, struct step_notes *step)
{
	bool has_change = false, has_new_stamp = false;
	ARRAY_EACH(note, &step->notes) {
		uint64_t stamp = note->stamp;
		if (has_changed(survey, step, note)) {
			has_change = true;
			intern_format(&survey->changed,
				      note->use == USE_VARIABLE  ? "$%s"
				      : note->use == USE_PROGRAM ? "the command %s"
								 : "%s",
				      note->name);
		}
		has_new_stamp |= stamp != note->stamp;
	}
	// Saving the stamps only spares the next sweep some reading.
	if (has_new_stamp && !has_change && !survey->is_dry_run)
		error_free(file_notes_write(step->path, &step->notes));
	return has_change;
}

/** When the last attempt at any repeat ended. No job wrote a file after that. */
static uint64_t last_attempt_ns(const struct sweep_state *state)
{
	uint64_t last_ns = 0;
	AUTO(string_list_fini) string_list variants = {0};
	error_free(folder_list(state->root, &variants));
	ARRAY_EACH(variant, &variants) {
		AUTO_FREE char *folder = stored_path(state->root, *variant);
		AUTO(string_list_fini) string_list names = {0};
		error_free(folder_list(folder, &names));
		ARRAY_EACH(name, &names) {
			AUTO_FREE char *path = stored_path(folder, *name);
			struct stat status;
			if (stat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
			    file_modified_ns(&status) > last_ns)
				last_ns = file_modified_ns(&status);
		}
	}
	return last_ns;
}

/** For a repeat without notes: whether `run` names a file that is newer than @since_ns. */
static bool has_newer_input(struct survey *survey, const struct step_notes *step, uint64_t since_ns)
{
	const struct sweep_state *state = survey->state;
	const string_list *environment =
		environment_of(survey, state->plan->variants.items[step->owner].build);
	AUTO(string_list_fini) string_list paths = {0};
	if (environment)
		inputs_list(state, step->owner, step->number, environment, &paths);
	bool has_newer = false;
	ARRAY_EACH(path, &paths) {
		const char *name = file_note_name(state->plan->folder, *path);
		const struct file_history *history = history_of(survey, name);
		struct stat status;
		if (!history->is_made && !history->rewriting_runs && stat(*path, &status) == 0 &&
		    file_modified_ns(&status) > since_ns && !path_is_sweeps_own(state, *path)) {
			intern(&survey->changed, name);
			has_newer = true;
		}
	}
	return has_newer;
}

static char *list_some(const string_list *names)
{
	AUTO_BUFFER struct buffer text = {0};
	for (uint32_t i = 0; i < names->count && i < SHOWN_NAMES; i++)
		buffer_format(&text, "%s%s", i ? ", " : "", names->items[i]);
	if (names->count > SHOWN_NAMES)
		buffer_format(&text, " and %u more", names->count - SHOWN_NAMES);
	return printable(buffer_text(&text));
}

/** Say what was found since the last call, and return whether there was anything. */
static bool tell(struct survey *survey, const char *what)
{
	if (!survey->affected.strings.count)
		return false;
	AUTO_FREE char *changed = list_some(&survey->changed.strings);
	AUTO_FREE char *affected = list_some(&survey->affected.strings);
	progress_clear();
	say("crossprof: %s changed, which outdates %s of %s.", changed, what, affected);
	interner_fini(&survey->changed);
	interner_fini(&survey->affected);
	survey->changed = survey->affected = (struct interner){0};
	return true;
}

void changes_forget_build(struct sweep_state *state, uint32_t build)
{
	free(TAKE(state->build_ids[build]));
	for (uint32_t variant = 0; variant < state->plan->variants.count; variant++)
		if (state->plan->variants.items[variant].build == build)
			ARRAY_EACH(repeat, &state->variants[variant].repeats)
				*repeat = (struct repeat){0};
}

static bool check_builds(struct survey *survey)
{
	struct sweep_state *state = survey->state;
	ARRAY_EACH(step, &survey->steps) {
		if (step->number || !state->build_ids[step->owner] || !is_outdated(survey, step))
			continue;
		changes_forget_build(state, step->owner);
		intern(&survey->affected, state->plan->builds.items[step->owner].name);
	}
	return tell(survey, "the build and the runs");
}

static bool check_repeats(struct survey *survey)
{
	struct sweep_state *state = survey->state;
	uint64_t last_ns = last_attempt_ns(state);
	ARRAY_EACH(step, &survey->steps) {
		if (!step->number)
			continue;
		struct repeat *repeat =
			&state->variants[step->owner].repeats.items[step->number - 1];
		if (repeat->is_done &&
		    (step->notes.exists ? is_outdated(survey, step)
					: has_newer_input(survey, step, last_ns))) {
			*repeat = (struct repeat){0};
			state->variants[step->owner].has_new_inputs = true;
			intern(&survey->affected, state->plan->variants.items[step->owner].name);
		}
	}
	return tell(survey, "runs");
}

bool changes_find(struct sweep_state *state, unsigned scope)
{
	const struct plan *plan = state->plan;
	AUTO(survey_fini)
	struct survey survey = {.state = state, .is_dry_run = scope & CHANGES_DRY_RUN};
	for (uint32_t build = 0; build < plan->builds.count; build++)
		if (plan->builds.items[build].scripts.build)
			add_step(&survey, build, 0, state_build_notes(state, build));
	for (uint32_t variant = 0; variant < plan->variants.count; variant++)
		for (uint32_t number = 1; number <= state->variants[variant].repeats.count;
		     number++)
			add_step(&survey, variant, number,
				 inputs_notes_path(state, variant, number));
	bool has_change = scope & CHANGES_IN_SOURCES && check_builds(&survey);
	has_change |= scope & CHANGES_IN_INPUTS && check_repeats(&survey);
	// The older way of timing is kept only for the sake of repeats that used it.
	bool has_runs = false;
	for (uint32_t variant = 0; variant < plan->variants.count; variant++)
		has_runs |= state_has_runs(&state->variants[variant]);
	state->times_programs_only &= has_runs;
	return has_change;
}
