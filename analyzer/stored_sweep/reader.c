#include "stored_sweep/reader.h"

#include "base/files.h"
#include "base/text.h"

#include <jansson.h>
#include <math.h>

#define MAX_FILE_SIZE (16 << 20)

// Numbers are read as doubles, which hold every whole number below this one.
#define MAX_EXACT_NUMBER 0x1p53

// A variant's name that is not text reads as this.
#define UNKNOWN_NAME "?"

/** Parse the file at @path. *@root is NULL if the file is absent, and after an error. */
static struct error *parse(const char *path, json_t **root)
{
	*root = NULL;
	if (!path_exists(path))
		return NULL;
	AUTO_BUFFER struct buffer text = {0};
	TRY(file_read(path, MAX_FILE_SIZE, &text));
	json_error_t failure;
	*root = json_loadb(buffer_text(&text), text.length, JSON_DECODE_INT_AS_REAL, &failure);
	return *root ? NULL
		     : error_advise(error_new("%s is damaged at line %d: %s", path, failure.line,
					      failure.text),
				    "Run the sweep again, or remove that file.");
}

static double number_at(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

static struct error *check_version(const char *path, const json_t *root)
{
	double version = number_at(root, "version");
	if (version <= STORED_TURNS_VERSION)
		return NULL;
	return error_advise(error_new("%s is from a newer version of crossprof (format %g; this "
				      "one reads up to %d)",
				      path, version, STORED_TURNS_VERSION),
			    "Upgrade crossprof to read it.");
}

static struct error *load(const char *path, json_t **root)
{
	TRY(parse(path, root));
	return check_version(path, *root);
}

static struct error *load_unless_damaged(const char *path, json_t **root)
{
	error_free(parse(path, root));
	return check_version(path, *root);
}

/** A copy of @json in @strings if it is text, and @otherwise if not. */
static const char *text_or(struct interner *strings, const json_t *json, const char *otherwise)
{
	return json_is_string(json) ? intern(strings, json_string_value(json)) : otherwise;
}

static const char *text_at(struct interner *strings, const json_t *object, const char *key)
{
	return text_or(strings, json_object_get(object, key), NULL);
}

/** The number at @key if it lies above 0 and below @limit, and otherwise 0. */
static double number_below(const json_t *object, const char *key, double limit)
{
	double number = number_at(object, key);
	return number > 0 && number < limit ? number : 0;
}

/** Add the texts in @array to @texts. False unless it is an array that holds nothing else. */
static bool read_texts(struct interner *strings, const json_t *array, stored_text_list *texts)
{
	size_t index;
	const json_t *item;
	json_array_foreach(array, index, item)
		if (json_is_string(item))
			ARRAY_PUSH(texts, text_or(strings, item, NULL));
	return json_is_array(array) && texts->count == json_array_size(array);
}

/** Add the variables at @key in @parent to @variables. False if any is damaged. */
static bool read_variables(struct interner *strings, const json_t *parent, const char *key,
			   stored_variable_list *variables)
{
	json_t *object = json_object_get(parent, key), *value;
	const char *name;
	json_object_foreach(object, name, value)
		if (json_is_string(value))
			ARRAY_PUSH(variables, (struct stored_variable){
						      .name = intern(strings, name),
						      .value = text_or(strings, value, NULL),
					      });
	return json_is_object(object) && variables->count == json_object_size(object);
}

struct error *stored_build_read(const char *root, const char *name, struct stored_build *build)
{
	*build = (struct stored_build){0};
	AUTO_FREE char *path = stored_build_file(root, name);
	json_auto_t *file = NULL;
	TRY(load_unless_damaged(path, &file));
	struct interner *strings = &build->strings;
	const json_t *definition = json_object_get(file, "definition");
	build->definition.folder = text_at(strings, definition, "folder");
	build->definition.setup = text_at(strings, definition, "setup");
	build->definition.build = text_at(strings, definition, "build");
	if (read_variables(strings, definition, "variables", &build->definition.variables) &&
	    build->definition.folder)
		build->id = text_at(strings, file, "id");
	return NULL;
}

static void read_repeat_definition(struct interner *strings, const json_t *json,
				   struct repeat_definition *definition)
{
	definition->run = text_at(strings, json, "run");
	bool has_options =
		read_texts(strings, json_object_get(json, "record"), &definition->record_options);
	bool has_variables = read_variables(strings, json, "variables", &definition->variables);
	if (definition->run && has_options && has_variables)
		definition->build_id = text_at(strings, json, "build");
}

struct error *stored_repeat_read(const char *folder, struct stored_repeat *repeat)
{
	*repeat = (struct stored_repeat){0};
	AUTO_FREE char *path = stored_path(folder, STORED_REPEAT_FILE);
	json_auto_t *file = NULL;
	TRY(load_unless_damaged(path, &file));
	struct interner *strings = &repeat->strings;
	repeat->exists = file;
	read_repeat_definition(strings, json_object_get(file, "definition"), &repeat->definition);
	const json_t *turns = json_object_get(file, "turns");
	repeat->definition.takes_turns = json_is_object(turns);
	repeat->turns = (struct stored_turns){
		.count = (uint32_t)number_below(turns, "count", UINT32_MAX),
		.blocked_s = number_below(turns, "blocked_s", MAX_EXACT_NUMBER),
	};
	repeat->elapsed_s = number_at(file, "elapsed_s");
	repeat->failure = text_at(strings, file, "failure");
	repeat->times_whole_command = json_is_true(json_object_get(file, "times_whole_command"));
	repeat->code_key = text_at(strings, file, "code_key");
	repeat->recipe = text_at(strings, file, "recipe");
	repeat->runs_from_build_dir = json_is_true(json_object_get(file, "runs_from_build_dir"));
	repeat->round = (uint64_t)number_below(file, "round", MAX_EXACT_NUMBER);
	repeat->test_rounds = (uint32_t)number_below(file, "look", UINT32_MAX);
	repeat->error_share = number_below(file, "error_share", 1);
	repeat->error_spent = number_at(file, "error_spent");
	for (enum post_run post_run = 0; post_run < POST_RUNS; post_run++)
		repeat->passed[post_run] = text_at(strings, file, post_run_names[post_run]);
	repeat->metric = number_at(file, "metric_value");
	return NULL;
}

struct error *stored_variant_read(const char *folder, struct stored_variant *variant)
{
	*variant = (struct stored_variant){0};
	AUTO_FREE char *path = stored_path(folder, STORED_VARIANT_FILE);
	json_auto_t *file = NULL;
	TRY(load(path, &file));
	struct interner *strings = &variant->strings;
	variant->exists = json_is_object(file);
	variant->wrong_answer = text_at(strings, file, "wrong_answer");
	variant->problem = text_at(strings, file, "problem");
	variant->less_metric_is_better =
		compare_optional(text_at(strings, file, "metric_is_better"), "lower") == 0;

	json_t *metrics = json_object_get(file, "metrics"), *value;
	const char *repeat;
	variant->has_metric = metrics;
	json_object_foreach(metrics, repeat, value)
		if (json_is_number(value))
			ARRAY_PUSH(&variant->metrics, (struct stored_metric){
							      .repeat = intern(strings, repeat),
							      .value = json_number_value(value),
						      });
	return NULL;
}

static struct stored_failure read_failure(struct interner *strings, const json_t *json)
{
	return (struct stored_failure){
		.name = text_or(strings, json_object_get(json, "name"), UNKNOWN_NAME),
		.reason = text_or(strings, json_object_get(json, "reason"), "it failed"),
	};
}

static const char *text_or_empty(struct interner *strings, const json_t *object, const char *key)
{
	return text_or(strings, json_object_get(object, key), "");
}

static double pct_at(const json_t *object)
{
	return json_is_number(json_object_get(object, "pct")) ? number_at(object, "pct") : NAN;
}

static enum tuning_outcome outcome_at(const json_t *object)
{
	const char *name = json_string_value(json_object_get(object, "outcome"));
	for (enum tuning_outcome outcome = 0; outcome < TUNING_OUTCOMES; outcome++)
		if (compare_optional(name, tuning_outcome_names[outcome]) == 0)
			return outcome;
	return TUNING_DROPPED;
}

static struct stored_candidate read_candidate(struct interner *strings, const json_t *json)
{
	struct stored_candidate candidate = {
		.name = text_or_empty(strings, json, "name"),
		.flags = text_or_empty(strings, json, "flags"),
		.why = text_or_empty(strings, json, "why"),
		.outcome = outcome_at(json),
		.fault = text_at(strings, json, "fault"),
		.pct = pct_at(json),
		.runs = (uint32_t)number_below(json, "runs", UINT32_MAX),
	};
	read_variables(strings, json, "env", &candidate.env);
	return candidate;
}

static void read_tuning(struct interner *strings, const json_t *json, struct stored_tuning *tuning)
{
	*tuning = (struct stored_tuning){
		.best = text_at(strings, json, "best"),
		.baseline = text_or_empty(strings, json, "baseline"),
		.finalist = text_at(strings, json, "finalist"),
		.finalist_was = text_or_empty(strings, json, "finalist_was"),
		.start = text_or_empty(strings, json, "start"),
		.compiler = text_at(strings, json, "compiler"),
		.flags = text_or_empty(strings, json, "flags"),
		.builds = (uint32_t)number_below(json, "builds", UINT32_MAX),
		.runs = (uint32_t)number_below(json, "runs", UINT32_MAX),
		.elapsed_s = number_below(json, "elapsed_s", MAX_EXACT_NUMBER),
	};
	read_variables(strings, json, "file_flags", &tuning->file_flags);
	read_variables(strings, json, "build_variables", &tuning->build_variables);
	read_variables(strings, json, "env", &tuning->env);
	read_texts(strings, json_object_get(json, "notes"), &tuning->notes);
	size_t index;
	const json_t *item;
	json_array_foreach(json_object_get(json, "tweaks"), index, item)
		ARRAY_PUSH(&tuning->tweaks, (struct stored_tweak){
						    .words = text_or_empty(strings, item, "words"),
						    .why = text_or_empty(strings, item, "why"),
						    .remedy = text_at(strings, item, "remedy"),
						    .outcome = outcome_at(item),
						    .pct = pct_at(item),
					    });
	json_array_foreach(json_object_get(json, "candidates"), index, item)
		ARRAY_PUSH(&tuning->candidates, read_candidate(strings, item));
}

struct error *stored_spending_read(const char *root, struct stored_spending *spending)
{
	AUTO_FREE char *path = stored_path(root, STORED_SPENDING_FILE);
	json_auto_t *file = NULL;
	struct error *error = load_unless_damaged(path, &file);
	*spending = (struct stored_spending){
		.elapsed_s = number_below(file, "elapsed_s", MAX_EXACT_NUMBER),
		.build_s = number_below(file, "build_s", MAX_EXACT_NUMBER),
		.run_s = number_below(file, "run_s", MAX_EXACT_NUMBER),
		.runs = (uint32_t)number_below(file, "runs", UINT32_MAX),
	};
	return error;
}

struct error *stored_sweep_read(const char *root, struct stored_sweep *sweep)
{
	*sweep = (struct stored_sweep){.precision_pct = NAN};
	AUTO_FREE char *path = stored_path(root, STORED_SWEEP_FILE);
	json_auto_t *file = NULL;
	TRY(load(path, &file));
	struct interner *strings = &sweep->strings;
	sweep->exists = file;
	size_t index;
	const json_t *item;
	json_array_foreach(json_object_get(file, "variants"), index, item)
		ARRAY_PUSH(&sweep->variants, text_or(strings, item, UNKNOWN_NAME));
	json_array_foreach(json_object_get(file, "failed"), index, item)
		ARRAY_PUSH(&sweep->failures, read_failure(strings, item));
	read_texts(strings, json_object_get(file, "joins"), &sweep->joins);
	read_tuning(strings, json_object_get(file, "tuning"), &sweep->tuning);
	const json_t *precision = json_object_get(file, "precision_pct");
	if (json_is_number(precision))
		sweep->precision_pct = json_number_value(precision);
	return NULL;
}

struct error *stored_sweep_check_version(const char *root)
{
	AUTO_FREE char *path = stored_path(root, STORED_SWEEP_FILE);
	json_auto_t *file = NULL;
	return load_unless_damaged(path, &file);
}

bool stored_sweep_exists(const char *root)
{
	AUTO_FREE char *path = stored_path(root, STORED_SWEEP_FILE);
	return path_exists(path);
}

bool file_belongs_to_sweep(const char *path)
{
	const char *name = base_name(path);
	AUTO_FREE char *answer = stored_post_run_output(".", POST_RUN_CHECK);
	if (strcmp(name, base_name(answer)) != 0 &&
	    !is_one_of(name, strlen(name),
		       STORED_SWEEP_FILE " " STORED_VARIANT_FILE " " STORED_REPEAT_FILE))
		return false;
	// A comparison may have been saved under such a name, and is known by its rows.
	json_auto_t *root = json_load_file(path, 0, NULL);
	return !json_object_get(root, "functions");
}
