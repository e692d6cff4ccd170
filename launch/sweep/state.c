#include "sweep/state.h"

#include "base/files.h"
#include "base/system.h"
#include "base/text.h"
#include "job/variants.h"
#include "profile/reader.h"
#include "raw/run.h"
#include "sweep/folder.h"
#include "sweep/shell.h"

#include <inttypes.h>

#define REPEAT_FILE "repeat.json"

// The baseline runs again for each variant that joins, so its numbers can pass the plan's limit.
#define MAX_REPEAT_NUMBER (100UL * PLAN_MAX_REPEATS)

const char *const post_run_names[POST_RUNS] = {"check", "metric"};

const char *post_run_command(const struct plan *plan, enum post_run post_run)
{
	return post_run == POST_RUN_CHECK ? plan->check : plan->metric;
}

static json_t *variables_json(const variable_list *variables)
{
	json_t *json = json_object();
	ARRAY_EACH(variable, variables)
		json_object_set_new(json, variable->name, json_string(variable->value));
	return json;
}

static json_t *build_definition(const struct sweep_state *state, uint32_t index)
{
	const struct plan_build *build = &state->plan->builds.items[index];
	return json_pack("{s:s, s:s?, s:s?, s:o}", "folder", state->source, "setup",
			 build->scripts.setup, "build", build->scripts.build, "variables",
			 variables_json(&build->variables));
}

static json_t *repeat_definition(const struct sweep_state *state, uint32_t index)
{
	const struct plan *plan = state->plan;
	const struct plan_variant *variant = &plan->variants.items[index];
	json_t *options = json_array();
	ARRAY_EACH(option, &plan->record_options)
		json_array_append_new(options, json_string(*option));
	return json_pack("{s:s, s:s, s:o, s:o}", "build", state->build_ids[variant->build], "run",
			 plan->builds.items[variant->build].scripts.run, "record", options,
			 "variables", variables_json(&variant->variables));
}

static char *build_file_path(const struct sweep_state *state, uint32_t build)
{
	return xformat("%s/" FOLDER_BUILD_LOGS "/%s.json", state->root,
		       state->plan->builds.items[build].name);
}

static void load_build(struct sweep_state *state, uint32_t build)
{
	AUTO_FREE char *path = build_file_path(state, build);
	AUTO_FREE char *build_dir = xformat("%s/" FOLDER_BUILDS "/%s", state->root,
					    state->plan->builds.items[build].name);
	AUTO_JSON json_t *saved = json_load_file(path, 0, NULL);
	AUTO_JSON json_t *wanted = build_definition(state, build);
	const char *id = json_string_value(json_object_get(saved, "id"));
	if (id && json_equal(json_object_get(saved, "definition"), wanted) &&
	    path_is_folder(build_dir))
		state->build_ids[build] = xstrdup(id);
}

struct error *state_save_build(struct sweep_state *state, uint32_t build)
{
	AUTO_FREE char *path = build_file_path(state, build);
	AUTO_FREE char *id = xformat("%016" PRIx64, random_id());
	TRY(json_save(path, json_pack("{s:s, s:o}", "id", id, "definition",
				      build_definition(state, build))));
	state->build_ids[build] = TAKE(id);
	return NULL;
}

/** Whether @command reads a repeat's own files. Later runs have overwritten any others. */
static bool reads_what_is_kept(const char *command)
{
	return shell_mentions(command, "RUN_STDOUT") || shell_mentions(command, "RUN_STDERR") ||
	       shell_mentions(command, "RUN_DIR");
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

static struct interim_test load_interim_test(const json_t *saved)
{
	json_int_t rounds = json_integer_value(json_object_get(saved, "look"));
	double share = json_number_value(json_object_get(saved, "error_share"));
	double spent = json_number_value(json_object_get(saved, "error_spent"));
	if (rounds < 1 || rounds > PLAN_MAX_REPEATS || !(share > 0 && share < 1) || spent < 0)
		return (struct interim_test){0};
	return (struct interim_test){(uint32_t)rounds, share, spent};
}

static struct repeat load_repeat(const struct sweep_state *state, const json_t *wanted,
				 const char *folder)
{
	AUTO_FREE char *path = xformat("%s/" REPEAT_FILE, folder);
	AUTO_FREE char *profile = xformat("%s/" RUN_PROFILE, folder);
	AUTO_JSON json_t *saved = json_load_file(path, 0, NULL);
	struct repeat repeat = {
		.is_done = json_equal(json_object_get(saved, "definition"), wanted),
		.stamp.round = (uint64_t)json_integer_value(json_object_get(saved, "round")),
		.interim_test = load_interim_test(saved),
		.elapsed_s = json_number_value(json_object_get(saved, "elapsed_s")),
		.metric = json_number_value(json_object_get(saved, "metric_value")),
	};
	for (enum post_run post_run = 0; post_run < POST_RUNS; post_run++) {
		const char *command = post_run_command(state->plan, post_run);
		if (!command)
			continue;
		const char *used =
			json_string_value(json_object_get(saved, post_run_names[post_run]));
		AUTO_FREE char *output = xformat("%s/%s.out", folder, post_run_names[post_run]);
		repeat.has_passed[post_run] =
			compare_optional(used, command) == 0 && path_exists(output);
		repeat.is_done &= repeat.has_passed[post_run] || reads_what_is_kept(command);
	}
	return repeat.is_done && load_start(profile, &repeat.stamp.start_ns) ? repeat
									     : (struct repeat){0};
}

/** Whether nothing suggests that @build's commands read the variable @name. */
static bool is_for_runs(const struct plan_build *build, const char *name)
{
	static const char *const runtime_prefixes[] = {
		"OMP_", "GOMP_",   "KMP_",           "OMPI_MCA_",     "PRTE_MCA_", "UCX_",
		"FI_",  "MALLOC_", "GLIBC_TUNABLES", "OPENBLAS_NUM_", "MKL_NUM_"};
	if (shell_mentions(build->scripts.build, name) ||
	    (build->scripts.setup && shell_mentions(build->scripts.setup, name)))
		return false;
	for (size_t i = 0; i < COUNT_OF(runtime_prefixes); i++)
		if (starts_with(name, runtime_prefixes[i]))
			return true;
	return shell_mentions(build->scripts.run, name);
}

/** Add what lets `compare` tell that two builds should have made different programs. */
static void add_recipe(json_t *saved, const struct plan_build *build)
{
	const struct scripts *scripts = &build->scripts;
	if (!scripts->build)
		return;
	AUTO_BUFFER struct buffer recipe = {0};
	ARRAY_EACH(variable, &build->variables)
		if (!is_for_runs(build, variable->name))
			buffer_format(&recipe, "%s=%s\n", variable->name, variable->value);
	buffer_format(&recipe, "%s\n%s", scripts->setup ? scripts->setup : "", scripts->build);
	json_object_set_new(saved, "recipe", json_string(recipe.bytes));
	json_object_set_new(
		saved, "runs_from_build_dir",
		json_boolean(shell_mentions(scripts->run, "BUILD_DIR") ||
			     (scripts->setup && shell_mentions(scripts->setup, "BUILD_DIR"))));
}

struct error *state_save_repeat(const struct sweep_state *state, uint32_t variant,
				const struct repeat *repeat, const char *path)
{
	json_t *saved = json_pack("{s:o, s:f}", "definition", repeat_definition(state, variant),
				  "elapsed_s", repeat->elapsed_s);
	add_recipe(saved, &state->plan->builds.items[state->plan->variants.items[variant].build]);
	if (repeat->stamp.round)
		json_object_set_new(saved, "round", json_integer((json_int_t)repeat->stamp.round));
	if (repeat->interim_test.rounds) {
		json_object_set_new(saved, "look", json_integer(repeat->interim_test.rounds));
		json_object_set_new(saved, "error_share", json_real(repeat->interim_test.share));
		json_object_set_new(saved, "error_spent", json_real(repeat->interim_test.spent));
	}
	for (enum post_run post_run = 0; post_run < POST_RUNS; post_run++)
		if (repeat->has_passed[post_run])
			json_object_set_new(saved, post_run_names[post_run],
					    json_string(post_run_command(state->plan, post_run)));
	if (repeat->has_passed[POST_RUN_METRIC])
		json_object_set_new(saved, "metric_value", json_real(repeat->metric));
	AUTO_FREE char *file = xformat("%s/" REPEAT_FILE, path);
	return json_save(file, saved);
}

/** The number of the repeat whose folder is @name, or 0 if it is no repeat's. */
static uint32_t repeat_number(const char *name)
{
	unsigned long number = strtoul(name, NULL, 10);
	return *name == '0' || name[count_digits(name)] || number > MAX_REPEAT_NUMBER
		       ? 0
		       : (uint32_t)number;
}

static char *variant_folder(const struct sweep_state *state, uint32_t variant)
{
	return xformat("%s/%s", state->root, state->plan->variants.items[variant].name);
}

static struct error *load_variant(struct sweep_state *state, uint32_t variant)
{
	struct variant_state *own = &state->variants[variant];
	AUTO_FREE char *folder = variant_folder(state, variant);
	if (!state->build_ids[state->plan->variants.items[variant].build] ||
	    !path_is_folder(folder))
		return NULL;
	AUTO(string_list_fini) string_list names = {0};
	TRY(folder_list(folder, &names));
	AUTO_JSON json_t *wanted = repeat_definition(state, variant);
	ARRAY_EACH(name, &names) {
		uint32_t number = repeat_number(*name);
		if (!number)
			continue;
		AUTO_FREE char *path = xformat("%s/%s", folder, *name);
		ARRAY_EXTEND(&own->repeats, number);
		own->repeats.items[number - 1] = load_repeat(state, wanted, path);
	}
	return NULL;
}

struct error *state_init(struct sweep_state *state, const struct plan *plan, const char *folder,
			 bool rebuild)
{
	*state = (struct sweep_state){
		.plan = plan,
		.folder = folder,
		.build_ids = xcalloc(plan->builds.count, sizeof(char *)),
		.variants = xcalloc(plan->variants.count, sizeof(struct variant_state)),
	};
	if (!(state->root = path_absolute(folder)))
		return error_from_errno("cannot find the current folder");
	// A relative path lets a project be moved, and still differs for another project.
	AUTO_FREE char *source = path_between(state->root, plan->folder);
	state->source = valid_utf8(source ? source : plan->folder);
	for (uint32_t build = 0; build < plan->builds.count && !rebuild; build++)
		load_build(state, build);
	for (uint32_t variant = 0; variant < plan->variants.count; variant++)
		TRY(load_variant(state, variant));
	return NULL;
}

void state_fini(struct sweep_state *state)
{
	for (uint32_t i = 0; state->plan && i < state->plan->builds.count; i++)
		free(state->build_ids[i]);
	for (uint32_t i = 0; state->plan && i < state->plan->variants.count; i++) {
		free(state->variants[i].repeats.items);
		free(state->variants[i].failure);
	}
	free(state->build_ids);
	free(state->variants);
	free(state->root);
	free(state->source);
}

static struct error *move_to_outdated(const char *folder, const char *name)
{
	AUTO_FREE char *from = xformat("%s/%s", folder, name);
	AUTO_FREE char *outdated = xformat("%s/.outdated", folder);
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
	AUTO_FREE char *folder = variant_folder(state, variant);
	AUTO(string_list_fini) string_list names = {0};
	if (path_is_folder(folder))
		TRY(folder_list(folder, &names));
	ARRAY_EACH(name, &names) {
		uint32_t number = repeat_number(*name);
		if (starts_with(*name, FOLDER_RUNNING)) {
			const char *attempt = *name + strlen(FOLDER_RUNNING);
			AUTO_FREE char *from = xformat("%s/%s", folder, *name);
			AUTO_FREE char *to = xformat("%s/" FOLDER_FAILED "%.*s", folder,
						     (int)strcspn(attempt, "."), attempt);
			TRY(folder_replace(from, to));
		} else if (number && (number > own->repeats.count ||
				      !own->repeats.items[number - 1].is_done)) {
			TRY(move_to_outdated(folder, *name));
			++*outdated;
		}
	}
	return NULL;
}

struct error *state_set_aside_outdated(const struct sweep_state *state, uint32_t *outdated)
{
	for (uint32_t build = 0; build < state->plan->builds.count; build++) {
		AUTO_FREE char *saved = build_file_path(state, build);
		if (!state->build_ids[build])
			TRY(tree_remove(saved));
	}
	for (uint32_t variant = 0; variant < state->plan->variants.count; variant++)
		TRY(set_aside_in_variant(state, variant, outdated));
	return NULL;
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
	AUTO_FREE char *folder =
		xformat("%s/%s", state->root, state->plan->variants.items[variant].name);
	AUTO(variant_list_fini) variant_list variants = variant_list_new();
	struct error *error = variants_add(&variants, folder);
	error_free(error);
	return error || !variant_counted_run(&variants, 0);
}
