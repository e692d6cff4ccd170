#include "compare/variants/repeats.h"

#include "base/files.h"
#include "base/text.h"
#include "compare/variants/same_files.h"

#include <jansson.h>

#define SWEEP_FILE "sweep.json"
#define VARIANT_FILE "variant.json"
#define REPEAT_FILE "repeat.json"
#define ANSWER_FILE "check.out"

static char *inside(const char *folder, const char *name)
{
	return xformat("%s%s%s", folder, ends_with(folder, "/") ? "" : "/", name);
}

bool folder_is_run(const variant_list *variants, const char *path)
{
	AUTO_FREE char *profile = inside(path, RUN_PROFILE);
	// In this order, a finish that is under way cannot hide both.
	return variants->has_raw(path) || path_exists(profile);
}

static void list_runs(const variant_list *variants, const char *folder, string_list *runs)
{
	AUTO(string_list_fini) string_list names = {0};
	error_free(folder_list(folder, &names));
	ARRAY_EACH(name, &names) {
		AUTO_FREE char *path = inside(folder, *name);
		if (**name != '.' && folder_is_run(variants, path))
			ARRAY_PUSH(runs, TAKE(path));
	}
	string_list_sort_by_version(runs);
}

bool file_belongs_to_sweep(const char *path)
{
	const char *name = base_name(path);
	if (!is_one_of(name, strlen(name),
		       SWEEP_FILE " " VARIANT_FILE " " REPEAT_FILE " " ANSWER_FILE))
		return false;
	// A comparison may have been saved under such a name, and is known by its rows.
	json_auto_t *root = json_load_file(path, 0, NULL);
	return !json_object_get(root, "functions");
}

bool folder_holds_repeats(const variant_list *variants, const char *path)
{
	if (folder_is_run(variants, path))
		return false;
	AUTO_FREE char *sweep = inside(path, SWEEP_FILE);
	AUTO(string_list_fini) string_list runs = {0};
	list_runs(variants, path, &runs);
	return runs.count || path_exists(sweep);
}

/** *@root is NULL if there is no such file. */
static struct error *read_json(const char *folder, const char *name, json_t **root)
{
	const size_t limit = 16 << 20;
	AUTO_FREE char *path = inside(folder, name);
	AUTO_BUFFER struct buffer text = {0};
	*root = NULL;
	if (!path_exists(path))
		return NULL;
	TRY(file_read(path, limit, &text));
	json_error_t failure;
	*root = json_loadb(buffer_text(&text), text.length, JSON_DECODE_INT_AS_REAL, &failure);
	return *root ? NULL
		     : error_advise(error_new("%s is damaged at line %d: %s", path, failure.line,
					      failure.text),
				    "Run the sweep again, or remove that file.");
}

/** Why the run just added cannot be averaged with others, or NULL. */
static char *flaw_of(const struct run *run)
{
	const struct profile_summary *summary = &run->profile.summary;
	if (!summary->complete)
		return xstrdup("it is incomplete");
	return summary->status && summary->status != UNKNOWN
		       ? xformat("its command exited with status %u", (unsigned)summary->status)
		       : NULL;
}

static void note_unlike_repeats(variant_list *variants)
{
	struct variant *variant = &variants->items[variants->count - 1];
	const struct run *first = &variants->runs.items[variant->first_run];
	const struct profile_module *binary = profile_binary(&first->profile);
	for (const struct run *run = first + 1; run < first + variant->runs; run++) {
		const struct profile_module *other = profile_binary(&run->profile);
		bool same_build =
			!binary || !other || strcmp(binary->build_id, other->build_id) == 0;
		if (same_build && run->profile.summary.ranks == first->profile.summary.ranks &&
		    strcmp(run->profile.summary.cpu, first->profile.summary.cpu) == 0)
			continue;
		warning_advise(warning_add(&variant->warnings, "unlike_repeats",
					   "%s and %s are averaged as repeats, but are %s.",
					   first->path, run->path,
					   same_build ? "from different CPUs or numbers of ranks"
						      : "of different builds"),
			       "To compare them, name each as a variant.");
		return;
	}
}

/** Take what a sweep noted of the last run, which is in @folder. Damage costs only the note. */
static void read_repeat(variant_list *variants, const char *folder, const json_t *facts)
{
	struct variant *variant = &variants->items[variants->count - 1];
	struct run *run = &variants->runs.items[variants->runs.count - 1];
	const char *name = base_name(folder);
	if (!name[count_digits(name)] && strlen(name) < 10)
		run->number = (uint32_t)strtoul(name, NULL, 10);
	const json_t *metric = json_object_get(json_object_get(facts, "metrics"), name);
	if (json_is_number(metric))
		run->metric = json_number_value(metric);

	json_auto_t *note;
	error_free(read_json(folder, REPEAT_FILE, &note));
	double round = json_number_value(json_object_get(note, "round"));
	double share = json_number_value(json_object_get(note, "error_share"));
	run->round = round > 0 && round < 0x1p53 ? (uint64_t)round : 0;
	run->error_share = share > 0 && share < 1 ? share : 1;
	const char *recipe = json_string_value(json_object_get(note, "recipe"));
	if (recipe && !variant->recipe) {
		variant->recipe = xstrdup(recipe);
		variant->runs_from_build_dir =
			json_is_true(json_object_get(note, "runs_from_build_dir"));
	}
	json_t *variables = json_object_get(json_object_get(note, "definition"), "variables"),
	       *value;
	const char *key;
	json_object_foreach(variables, key, value)
		if (variant->runs == 1 && json_is_string(value))
			ARRAY_PUSH(&variant->variables,
				   xformat("%s=%s", key, json_string_value(value)));

	AUTO_FREE char *answer = inside(folder, ANSWER_FILE);
	if (note && !json_is_object(facts) && !variant->wrong_answer && path_exists(answer))
		variant->wrong_answer =
			xstrdup("its " VARIANT_FILE " is lost, and with it the result of `check`. "
				"Run the sweep again to restore it.");
}

/** The variant is added even if it has no usable run. */
static struct error *add_variant(variant_list *variants, const char *name, const char *folder)
{
	json_auto_t *facts;
	TRY(read_json(folder, VARIANT_FILE, &facts));
	struct variant *variant = variant_begin(variants, name);
	const char *wrong_answer = json_string_value(json_object_get(facts, "wrong_answer"));
	const char *better = json_string_value(json_object_get(facts, "metric_is_better"));
	variant->wrong_answer = wrong_answer ? xstrdup(wrong_answer) : NULL;
	variant->has_metric = json_object_get(facts, "metrics");
	variant->more_metric_is_better = compare_optional(better, "lower") != 0;

	AUTO(string_list_fini) string_list runs = {0};
	list_runs(variants, folder, &runs);
	ARRAY_EACH(path, &runs) {
		struct error *error = variant_read_run(variants, *path);
		AUTO_FREE char *flaw =
			error ? xstrdup(error->cause)
			      : flaw_of(&variants->runs.items[variants->runs.count - 1]);
		if (flaw)
			warning_add(&variant->warnings, "run_left_out",
				    "%s is left out of the means: %s.", *path, flaw);
		if (flaw && !error)
			variant_drop_run(variants);
		if (!flaw) {
			variants->runs.items[variants->runs.count - 1].number =
				(uint32_t)(path - runs.items) + 1;
			read_repeat(variants, *path, facts);
		}
		error_free(error);
	}
	if (variant->runs)
		note_unlike_repeats(variants);
	return NULL;
}

static struct error *add_folder(variant_list *variants, const char *name, const char *folder)
{
	TRY(add_variant(variants, name, folder));
	const struct variant *variant = &variants->items[variants->count - 1];
	if (variant->runs)
		return NULL;
	return error_advise(error_new("%s holds no complete run", folder),
			    "%s%sName a run by itself to see what it has.",
			    variant->warnings.count ? variant->warnings.items[0].cause : "",
			    variant->warnings.count ? "\n" : "");
}

static char *full_name(const char *sweep_name, const json_t *own)
{
	return xformat("%s%s%s", sweep_name ? sweep_name : "", sweep_name ? "/" : "",
		       json_is_string(own) ? json_string_value(own) : "?");
}

static struct error *add_sweep_variant(variant_list *variants, const char *sweep_name,
				       const char *path, const json_t *own)
{
	AUTO_FREE char *folder = inside(path, json_is_string(own) ? json_string_value(own) : "?");
	AUTO_FREE char *name = full_name(sweep_name, own);
	TRY(add_variant(variants, name, folder));
	const struct variant *variant = &variants->items[variants->count - 1];
	if (variant->runs)
		return NULL;
	AUTO_FREE char *reason = xstrdup(variant->warnings.count ? variant->warnings.items[0].cause
								 : "its runs are gone.");
	reason[strlen(reason) - 1] = '\0';
	ARRAY_PUSH(&variants->failed, (struct failed_variant){TAKE(name), TAKE(reason)});
	variant_drop(variants);
	return NULL;
}

static struct error *add_sweep(variant_list *variants, const char *name, const char *path,
			       const json_t *sweep)
{
	uint32_t first = variants->count, first_failed = variants->failed.count;
	size_t index;
	const json_t *entry;
	json_array_foreach(json_object_get(sweep, "variants"), index, entry)
		TRY(add_sweep_variant(variants, name, path, entry));
	json_array_foreach(json_object_get(sweep, "failed"), index, entry) {
		const char *reason = json_string_value(json_object_get(entry, "reason"));
		ARRAY_PUSH(&variants->failed,
			   (struct failed_variant){full_name(name, json_object_get(entry, "name")),
						   xstrdup(reason ? reason : "it failed")});
	}
	if (variants->count == first) {
		const struct failed_variant *failed =
			variants->failed.count > first_failed
				? &variants->failed.items[first_failed]
				: NULL;
		struct error *error = error_new("the sweep in %s has no runs yet", path);
		if (failed)
			return error_advise(error, "%s: %s.\nRun the sweep again to go on with it.",
					    failed->name, failed->reason);
		return error_advise(error, "Run the sweep again to go on with it.");
	}
	json_array_foreach(json_object_get(sweep, "joins"), index, entry)
		if (json_is_string(entry))
			string_list_add_once(&variants->joins, xstrdup(json_string_value(entry)));
	const json_t *precision = json_object_get(sweep, "precision_pct");
	variants->sweeps++;
	for (struct variant *variant = variants->items + first;
	     variant < variants->items + variants->count; variant++) {
		variant->sweep = variants->sweeps;
		if (json_is_number(precision))
			variant->precision_pct = json_number_value(precision);
	}
	same_files_mark(variants, first);
	return NULL;
}

struct error *repeats_add(variant_list *variants, const char *name, const char *path)
{
	json_auto_t *sweep;
	TRY(read_json(path, SWEEP_FILE, &sweep));
	return sweep ? add_sweep(variants, name, path, sweep)
		     : add_folder(variants, name ? name : path, path);
}
