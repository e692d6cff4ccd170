#include "stored_sweep/writer.h"

#include "base/files.h"

#include <jansson.h>
#include <math.h>

/** Write the version and then the members of the object @members, which may be NULL, to @path. */
static struct error *save(const char *path, json_t *members)
{
	json_auto_t *file = json_pack("{s:i}", "version", STORED_SWEEP_VERSION);
	AUTO_FREE char *text =
		json_object_update(file, members) == 0 ? json_dumps(file, JSON_INDENT(2)) : NULL;
	if (!text)
		return error_new("cannot make the text of %s", path);
	AUTO_BUFFER struct buffer content = {0};
	buffer_format(&content, "%s\n", text);
	return file_write(path, &content);
}

static json_t *texts_json(const stored_text_list *texts)
{
	json_t *json = json_array();
	ARRAY_EACH(text, texts)
		json_array_append_new(json, json_string(*text));
	return json;
}

static json_t *variables_json(const stored_variable_list *variables)
{
	json_t *json = json_object();
	ARRAY_EACH(variable, variables)
		json_object_set_new(json, variable->name, json_string(variable->value));
	return json;
}

struct error *stored_build_write(const char *root, const char *name,
				 const struct stored_build *build)
{
	const struct build_definition *definition = &build->definition;
	json_auto_t *file =
		json_pack("{s:s, s:{s:s, s:s?, s:s?, s:o}}", "id", build->id, "definition",
			  "folder", definition->folder, "setup", definition->setup, "build",
			  definition->build, "variables", variables_json(&definition->variables));
	AUTO_FREE char *path = stored_build_file(root, name);
	return save(path, file);
}

static json_t *repeat_definition_json(const struct repeat_definition *definition)
{
	return json_pack("{s:s, s:s, s:o, s:o}", "build", definition->build_id, "run",
			 definition->run, "record", texts_json(&definition->record_options),
			 "variables", variables_json(&definition->variables));
}

struct error *stored_repeat_write(const char *folder, const struct stored_repeat *repeat)
{
	json_auto_t *file =
		json_pack("{s:o, s:f}", "definition", repeat_definition_json(&repeat->definition),
			  "elapsed_s", repeat->elapsed_s);
	if (repeat->definition.takes_turns) {
		json_object_set_new(file, "version", json_integer(STORED_TURNS_VERSION));
		json_object_set_new(file, "turns",
				    json_pack("{s:I, s:f}", "count",
					      (json_int_t)repeat->turns.count, "blocked_s",
					      repeat->turns.blocked_s));
	}
	if (repeat->failure)
		json_object_set_new(file, "failure", json_string(repeat->failure));
	if (repeat->times_whole_command)
		json_object_set_new(file, "times_whole_command", json_true());
	if (repeat->recipe) {
		json_object_set_new(file, "recipe", json_string(repeat->recipe));
		json_object_set_new(file, "runs_from_build_dir",
				    json_boolean(repeat->runs_from_build_dir));
	}
	if (repeat->code_key)
		json_object_set_new(file, "code_key", json_string(repeat->code_key));
	if (repeat->round)
		json_object_set_new(file, "round", json_integer((json_int_t)repeat->round));
	if (repeat->test_rounds) {
		json_object_set_new(file, "look", json_integer(repeat->test_rounds));
		json_object_set_new(file, "error_share", json_real(repeat->error_share));
		json_object_set_new(file, "error_spent", json_real(repeat->error_spent));
	}
	for (enum post_run post_run = 0; post_run < POST_RUNS; post_run++)
		if (repeat->passed[post_run])
			json_object_set_new(file, post_run_names[post_run],
					    json_string(repeat->passed[post_run]));
	if (repeat->passed[POST_RUN_METRIC])
		json_object_set_new(file, "metric_value", json_real(repeat->metric));
	AUTO_FREE char *path = stored_path(folder, STORED_REPEAT_FILE);
	return save(path, file);
}

struct error *stored_variant_write(const char *folder, const struct stored_variant *variant)
{
	json_auto_t *file = json_pack("{s:s?}", "wrong_answer", variant->wrong_answer);
	if (variant->problem)
		json_object_set_new(file, "problem", json_string(variant->problem));
	if (variant->has_metric) {
		json_t *metrics = json_object();
		ARRAY_EACH(metric, &variant->metrics)
			json_object_set_new(metrics, metric->repeat, json_real(metric->value));
		const char *better = variant->less_metric_is_better ? "lower" : "higher";
		json_object_set_new(file, "metric_is_better", json_string(better));
		json_object_set_new(file, "metrics", metrics);
	}
	AUTO_FREE char *path = stored_path(folder, STORED_VARIANT_FILE);
	return save(path, file);
}

static json_t *pct_json(double pct)
{
	return isfinite(pct) ? json_real(pct) : json_null();
}

static json_t *tuning_json(const struct stored_tuning *tuning)
{
	json_t *tweaks = json_array(), *candidates = json_array();
	ARRAY_EACH(tweak, &tuning->tweaks)
		json_array_append_new(tweaks,
				      json_pack("{s:s, s:s, s:s?, s:s, s:o}", "words", tweak->words,
						"why", tweak->why, "remedy", tweak->remedy,
						"outcome", tuning_outcome_names[tweak->outcome],
						"pct", pct_json(tweak->pct)));
	ARRAY_EACH(candidate, &tuning->candidates)
		json_array_append_new(candidates,
				      json_pack("{s:s, s:s, s:o, s:s, s:s, s:s?, s:o, s:I}", "name",
						candidate->name, "flags", candidate->flags, "env",
						variables_json(&candidate->env), "why",
						candidate->why, "outcome",
						tuning_outcome_names[candidate->outcome], "fault",
						candidate->fault, "pct", pct_json(candidate->pct),
						"runs", (json_int_t)candidate->runs));
	return json_pack("{s:s, s:s, s:s?, s:s?, s:s, s:s?, s:s, s:o, s:o, s:o, s:I, s:I, s:f, "
			 "s:o, s:o, s:o}",
			 "best", tuning->best, "baseline", tuning->baseline, "finalist",
			 tuning->finalist, "finalist_was", tuning->finalist_was, "start",
			 tuning->start, "compiler", tuning->compiler, "flags", tuning->flags,
			 "file_flags", variables_json(&tuning->file_flags), "build_variables",
			 variables_json(&tuning->build_variables), "env",
			 variables_json(&tuning->env), "builds", (json_int_t)tuning->builds, "runs",
			 (json_int_t)tuning->runs, "elapsed_s", tuning->elapsed_s, "tweaks", tweaks,
			 "candidates", candidates, "notes", texts_json(&tuning->notes));
}

struct error *stored_spending_write(const char *root, const struct stored_spending *spending)
{
	json_auto_t *file = json_pack("{s:f, s:f, s:f, s:I}", "elapsed_s", spending->elapsed_s,
				      "build_s", spending->build_s, "run_s", spending->run_s,
				      "runs", (json_int_t)spending->runs);
	AUTO_FREE char *path = stored_path(root, STORED_SPENDING_FILE);
	return save(path, file);
}

struct error *stored_sweep_write(const char *root, const struct stored_sweep *sweep)
{
	json_t *failures = json_array();
	ARRAY_EACH(failure, &sweep->failures)
		json_array_append_new(failures, json_pack("{s:s, s:s}", "name", failure->name,
							  "reason", failure->reason));
	json_auto_t *file = json_pack("{s:o, s:o}", "variants", texts_json(&sweep->variants),
				      "failed", failures);
	if (!isnan(sweep->precision_pct))
		json_object_set_new(file, "precision_pct", json_real(sweep->precision_pct));
	json_object_set_new(file, "joins", texts_json(&sweep->joins));
	if (sweep->tuning.best)
		json_object_set_new(file, "tuning", tuning_json(&sweep->tuning));
	AUTO_FREE char *path = stored_path(root, STORED_SWEEP_FILE);
	return save(path, file);
}

struct error *stored_variant_remove(const char *folder)
{
	AUTO_FREE char *path = stored_path(folder, STORED_VARIANT_FILE);
	return tree_remove(path);
}

struct error *stored_build_remove(const char *root, const char *name)
{
	AUTO_FREE char *path = stored_build_file(root, name);
	return tree_remove(path);
}
