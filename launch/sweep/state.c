#include "sweep/state.h"

#include "base/files.h"
#include "base/system.h"
#include "base/text.h"
#include "compare/variants/load.h"
#include "job/variants.h"
#include "profile/reader.h"
#include "stored_sweep/file_notes.h"
#include "stored_sweep/reader.h"
#include "stored_sweep/writer.h"
#include "sweep/definitions.h"

#include <inttypes.h>

const char *post_run_command(const struct plan *plan, enum post_run post_run)
{
	return post_run == POST_RUN_CHECK ? plan->check : plan->metric;
}

char *state_build_dir(const struct sweep_state *state, uint32_t build)
{
	return stored_build_dir(state->root, state->plan->builds.items[build].name);
}

char *state_build_notes(const struct sweep_state *state, uint32_t build)
{
	return stored_build_notes(state->root, state->plan->builds.items[build].name);
}

char *state_variant_folder(const struct sweep_state *state, uint32_t variant)
{
	return stored_variant_folder(state->root, state->plan->variants.items[variant].name);
}

char *state_repeat_folder(const struct sweep_state *state, uint32_t variant, uint32_t number)
{
	return stored_repeat_folder(state->root, state->plan->variants.items[variant].name, number);
}

static struct error *load_build(struct sweep_state *state, uint32_t build)
{
	AUTO(stored_build_fini) struct stored_build stored;
	TRY(stored_build_read(state->root, state->plan->builds.items[build].name, &stored));
	AUTO(build_definition_fini)
	struct build_definition wanted = definition_of_build(state->plan, build, state->source);
	AUTO_FREE char *build_dir = state_build_dir(state, build);
	if (stored.id && build_definitions_equal(&stored.definition, &wanted) &&
	    path_is_folder(build_dir))
		state->build_ids[build] = xstrdup(stored.id);
	return NULL;
}

struct error *state_save_build(struct sweep_state *state, uint32_t build)
{
	AUTO_FREE char *id = xformat("%016" PRIx64, random_id());
	return state_save_build_as(state, build, id);
}

struct error *state_save_build_as(struct sweep_state *state, uint32_t build, const char *id)
{
	AUTO(stored_build_fini)
	struct stored_build stored = {
		.id = id,
		.definition = definition_of_build(state->plan, build, state->source),
	};
	TRY(stored_build_write(state->root, state->plan->builds.items[build].name, &stored));
	free(state->build_ids[build]);
	state->build_ids[build] = xstrdup(id);
	return NULL;
}

/** Whether @command reads a repeat's own files. Later runs have overwritten any others. */
static bool reads_what_is_kept(const char *command)
{
	return script_mentions(command, "RUN_STDOUT") || script_mentions(command, "RUN_STDERR") ||
	       script_mentions(command, "RUN_DIR");
}

/** Whether the profile at @path can be used. If so, set when its run began. */
static bool load_start(const char *path, uint64_t *start_ns)
{
	AUTO(profile_fini) struct profile profile = {0};
	struct error *error = profile_load(path, &profile);
	bool is_usable = !error && profile.summary.complete;
	error_free(error);
	*start_ns = profile.summary.date_ns;
	return is_usable;
}

static struct interim_test interim_test_of(const struct stored_repeat *stored)
{
	if (!stored->test_rounds || stored->test_rounds > PLAN_MAX_REPEATS ||
	    !stored->error_share || stored->error_spent < 0)
		return (struct interim_test){0};
	return (struct interim_test){
		.rounds = stored->test_rounds,
		.share = stored->error_share,
		.spent = stored->error_spent,
	};
}

/** Read the repeat in @folder. *@kept is left as it is unless that repeat can be kept. */
static struct error *load_repeat(const struct sweep_state *state,
				 const struct repeat_definition *wanted, const char *folder,
				 struct repeat *kept)
{
	AUTO(stored_repeat_fini) struct stored_repeat stored;
	TRY(stored_repeat_read(folder, &stored));
	struct repeat repeat = {
		.is_done = repeat_definitions_equal(&stored.definition, wanted),
		.stamp.round = stored.round,
		.interim_test = interim_test_of(&stored),
		.elapsed_s = stored.elapsed_s,
		.turns = stored.turns,
		.times_whole_command = stored.times_whole_command,
		.metric = stored.metric,
	};
	for (enum post_run post_run = 0; post_run < POST_RUNS; post_run++) {
		const char *command = post_run_command(state->plan, post_run);
		if (!command)
			continue;
		AUTO_FREE char *output = stored_post_run_output(folder, post_run);
		repeat.has_passed[post_run] =
			compare_optional(stored.passed[post_run], command) == 0 &&
			path_exists(output);
		repeat.is_done &= repeat.has_passed[post_run] || reads_what_is_kept(command);
	}
	AUTO_FREE char *profile = stored_path(folder, RUN_PROFILE);
	if (repeat.is_done && load_start(profile, &repeat.stamp.start_ns))
		*kept = repeat;
	return NULL;
}

struct error *state_save_repeat(const struct sweep_state *state, uint32_t variant,
				const struct repeat *repeat, const char *path)
{
	const struct plan *plan = state->plan;
	uint32_t build = plan->variants.items[variant].build;
	AUTO(stored_repeat_fini)
	struct stored_repeat stored = {
		.definition = definition_of_repeat(plan, variant, state->build_ids[build]),
		.elapsed_s = repeat->elapsed_s,
		.turns = repeat->turns,
		.failure = repeat->failure,
		.times_whole_command = repeat->times_whole_command,
		.round = repeat->stamp.round,
		.test_rounds = repeat->interim_test.rounds,
		.error_share = repeat->interim_test.share,
		.error_spent = repeat->interim_test.spent,
		.metric = repeat->metric,
	};
	AUTO_FREE char *notes_path = state_build_notes(state, build);
	AUTO(file_notes_fini) struct file_notes notes;
	file_notes_read(notes_path, &notes);
	AUTO_FREE char *code_key = definition_code_key(plan, variant, notes.code);
	stored.code_key = code_key;
	definition_add_recipe(&stored, &plan->builds.items[build]);
	for (enum post_run post_run = 0; post_run < POST_RUNS; post_run++)
		if (repeat->has_passed[post_run])
			stored.passed[post_run] = post_run_command(plan, post_run);
	return stored_repeat_write(path, &stored);
}

bool state_is_current(const struct sweep_state *state, uint32_t variant,
		      const struct stored_repeat *stored)
{
	const char *build_id = state->build_ids[state->plan->variants.items[variant].build];
	AUTO(repeat_definition_fini)
	struct repeat_definition wanted = definition_of_repeat(state->plan, variant, build_id);
	return build_id && repeat_definitions_equal(&stored->definition, &wanted);
}

static struct error *load_variant(struct sweep_state *state, uint32_t variant)
{
	struct variant_state *own = &state->variants[variant];
	const char *build_id = state->build_ids[state->plan->variants.items[variant].build];
	AUTO_FREE char *folder = state_variant_folder(state, variant);
	if (!build_id || !path_is_folder(folder))
		return NULL;
	AUTO(string_list_fini) string_list names = {0};
	TRY(folder_list(folder, &names));
	AUTO(repeat_definition_fini)
	struct repeat_definition wanted = definition_of_repeat(state->plan, variant, build_id);
	ARRAY_EACH(name, &names) {
		uint32_t number = stored_repeat_number(*name);
		if (!number)
			continue;
		AUTO_FREE char *path = stored_path(folder, *name);
		ARRAY_EXTEND(&own->repeats, number);
		TRY(load_repeat(state, &wanted, path, &own->repeats.items[number - 1]));
	}
	return NULL;
}

/** Keep repeats of one way of timing only, and that of whole commands if there are both. */
static void choose_timing(struct sweep_state *state)
{
	struct variant_state *end = state->variants + state->plan->variants.count;
	bool has_whole = false;
	for (struct variant_state *variant = state->variants; variant < end; variant++)
		ARRAY_EACH(repeat, &variant->repeats)
			has_whole |= repeat->times_whole_command;
	for (struct variant_state *variant = state->variants; variant < end; variant++) {
		ARRAY_EACH(repeat, &variant->repeats)
			if (repeat->times_whole_command != has_whole)
				*repeat = (struct repeat){0};
		state->times_programs_only |= !has_whole && state_has_runs(variant);
	}
}

static void list_run_periods(struct sweep_state *state)
{
	for (uint32_t variant = 0; variant < state->plan->variants.count; variant++) {
		ARRAY_EACH(repeat, &state->variants[variant].repeats) {
			uint64_t start_ns = repeat->stamp.start_ns;
			if (!repeat->is_done || !(repeat->elapsed_s > 0 && repeat->elapsed_s < 1e9))
				continue;
			repeat->period = (struct run_period){
				.start_ns = start_ns,
				.end_ns = start_ns + (uint64_t)(repeat->elapsed_s * 1e9)};
			ARRAY_PUSH(&state->run_periods, repeat->period);
		}
	}
}

struct error *state_init(struct sweep_state *state, const struct plan *plan, const char *folder,
			 bool rebuild)
{
	*state = (struct sweep_state){
		.plan = plan,
		.folder = folder,
		.build_ids = xcalloc(plan->builds.count, sizeof(char *)),
		.environments = xcalloc(plan->builds.count, sizeof(string_list)),
		.variants = xcalloc(plan->variants.count, sizeof(struct variant_state)),
	};
	if (!(state->root = path_absolute(folder)))
		return error_from_errno("cannot find the current folder");
	// A relative path lets a project be moved, and still differs for another project.
	AUTO_FREE char *source = path_between(state->root, plan->folder);
	state->source = valid_utf8(source ? source : plan->folder);
	for (uint32_t build = 0; build < plan->builds.count && !rebuild; build++)
		TRY(load_build(state, build));
	for (uint32_t variant = 0; variant < plan->variants.count; variant++)
		TRY(load_variant(state, variant));
	choose_timing(state);
	list_run_periods(state);
	return NULL;
}

void state_fini(struct sweep_state *state)
{
	for (uint32_t i = 0; state->plan && i < state->plan->builds.count; i++) {
		free(state->build_ids[i]);
		string_list_fini(&state->environments[i]);
	}
	free(state->environments);
	for (uint32_t i = 0; state->plan && i < state->plan->variants.count; i++) {
		free(state->variants[i].repeats.items);
		free(state->variants[i].failure);
	}
	free(state->build_ids);
	free(state->variants);
	free(state->run_periods.items);
	free(state->root);
	free(state->source);
}

bool state_has_runs(const struct variant_state *variant)
{
	ARRAY_EACH(repeat, &variant->repeats)
		if (repeat->is_done)
			return true;
	return false;
}

bool state_needs_count(const struct sweep_state *state, uint32_t variant)
{
	if (!state->plan->counts || !state_has_runs(&state->variants[variant]))
		return false;
	AUTO_FREE char *folder = state_variant_folder(state, variant);
	AUTO(variant_list_fini) variant_list variants = variant_list_new();
	struct error *error = variants_add(&variants, folder);
	error_free(error);
	return error || !variant_counted_run(&variants, 0);
}
