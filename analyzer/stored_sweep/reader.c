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

/** Add the variables of @definition to @variables. False if any is damaged. */
static bool read_variables(struct interner *strings, const json_t *definition,
			   stored_variable_list *variables)
{
	json_t *object = json_object_get(definition, "variables"), *value;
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
	if (read_variables(strings, definition, &build->definition.variables) &&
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
	bool has_variables = read_variables(strings, json, &definition->variables);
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
