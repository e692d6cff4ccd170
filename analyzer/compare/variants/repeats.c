#include "compare/variants/repeats.h"

#include "base/files.h"
#include "base/text.h"
#include "compare/variants/metric_words.h"
#include "compare/variants/read_run.h"
#include "compare/variants/same_files.h"
#include "compare/variants/unlike_runs.h"
#include "stored_sweep/failed_runs.h"
#include "stored_sweep/reader.h"

#include <math.h>

bool folder_is_run(const variant_list *variants, const char *path)
{
	AUTO_FREE char *profile = stored_path(path, RUN_PROFILE);
	// In this order, a finish that is under way cannot hide both.
	return variants->has_raw(path) || path_exists(profile);
}

static void list_runs(const variant_list *variants, const char *folder, string_list *runs)
{
	AUTO(string_list_fini) string_list names = {0};
	error_free(folder_list(folder, &names));
	ARRAY_EACH(name, &names) {
		AUTO_FREE char *path = stored_path(folder, *name);
		if (**name != '.' && folder_is_run(variants, path))
			ARRAY_PUSH(runs, TAKE(path));
	}
	string_list_sort_by_version(runs);
}

bool folder_holds_repeats(const variant_list *variants, const char *path)
{
	if (folder_is_run(variants, path))
		return false;
	AUTO(string_list_fini) string_list runs = {0};
	list_runs(variants, path, &runs);
	return runs.count || stored_sweep_exists(path);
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

static void note_unlike_repeats(const variant_list *variants, struct variant *variant)
{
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

static uint32_t number_of_run(const char *folder, uint32_t place)
{
	const char *name = base_name(folder);
	return !name[count_digits(name)] && strlen(name) < 10 ? (uint32_t)strtoul(name, NULL, 10)
							      : place;
}

/** Take what a sweep noted of the last run, which is in @folder. Damage costs only the note. */
static struct error *read_repeat(variant_list *variants, const char *folder,
				 const struct stored_variant *results)
{
	struct variant *variant = &variants->items[variants->count - 1];
	struct run *run = &variants->runs.items[variants->runs.count - 1];
	const char *name = base_name(folder);
	run->metric = stored_variant_metric(results, name);

	AUTO(stored_repeat_fini) struct stored_repeat repeat;
	TRY(stored_repeat_read(folder, &repeat));
	run->round = repeat.round;
	run->took_turns = repeat.definition.takes_turns;
	run->blocked_s = repeat.turns.blocked_s;
	run->error_share = repeat.error_share > 0 ? repeat.error_share : 1;
	if (variant->runs == 1 && repeat.code_key)
		variant->code_key = xstrdup(repeat.code_key);
	else if (compare_optional(variant->code_key, repeat.code_key) != 0)
		free(TAKE(variant->code_key));
	if (repeat.recipe && !variant->recipe) {
		variant->recipe = xstrdup(repeat.recipe);
		variant->runs_from_build_dir = repeat.runs_from_build_dir;
	}
	ARRAY_EACH(variable, &repeat.definition.variables)
		if (variant->runs == 1)
			ARRAY_PUSH(&variant->variables,
				   xformat("%s=%s", variable->name, variable->value));

	AUTO_FREE char *answer = stored_post_run_output(folder, POST_RUN_CHECK);
	if (repeat.exists && !results->exists && !variant->wrong_answer && path_exists(answer))
		variant->wrong_answer = xstrdup("its " STORED_VARIANT_FILE
						" is lost, and with it the result of `check`. "
						"Run the sweep again to restore it.");
	return NULL;
}

/**
 * Add the variant whose repeats are in @folder, even if it has no usable run. With @may_split, runs
 * that are no repeats of each other become several variants, unless a sweep made them.
 */
static struct error *add_variant(variant_list *variants, const char *name, const char *folder,
				 bool may_split)
{
	AUTO(stored_variant_fini) struct stored_variant results;
	TRY(stored_variant_read(folder, &results));
	struct variant *variant = variant_begin(variants, name);
	variant->wrong_answer = results.wrong_answer ? xstrdup(results.wrong_answer) : NULL;
	variant->problem = results.problem ? xstrdup(results.problem) : NULL;
	variant->has_metric = results.has_metric;
	variant->more_metric_is_better = !results.less_metric_is_better;

	TRY(stored_failed_runs(folder, &variant->failed_runs));

	AUTO(string_list_fini) string_list runs = {0};
	list_runs(variants, folder, &runs);
	ARRAY_EACH(path, &runs) {
		uint32_t number = number_of_run(*path, (uint32_t)(path - runs.items) + 1);
		struct error *error = variant_read_run(variants, *path);
		AUTO_FREE char *flaw =
			error ? xstrdup(error->cause)
			      : flaw_of(&variants->runs.items[variants->runs.count - 1]);
		if (flaw)
			warning_add(&variant->warnings, "run_left_out",
				    "%s is left out of the means: %s.", *path, flaw);
		if (!error &&
		    status_is_failure(
			    variants->runs.items[variants->runs.count - 1].profile.summary.status))
			ARRAY_PUSH(&variant->failed_runs, number);
		if (error && status_is_failure(stored_run_status(*path)))
			ARRAY_PUSH(&variant->failed_runs, number);
		if (flaw && !error)
			variant_drop_run(variants);
		error_free(error);
		if (flaw)
			continue;
		variants->runs.items[variants->runs.count - 1].number = number;
		TRY(read_repeat(variants, *path, &results));
	}
	uint32_t first = variants->count - 1;
	if (variant->runs && may_split && !results.exists)
		unlike_runs_split(variants);
	for (uint32_t part = first; part < variants->count; part++)
		if (variants->items[part].runs)
			note_unlike_repeats(variants, &variants->items[part]);
	return NULL;
}

static struct error *add_folder(variant_list *variants, const char *name, const char *folder)
{
	TRY(add_variant(variants, name, folder, true));
	const struct variant *variant = &variants->items[variants->count - 1];
	if (variant->runs)
		return NULL;
	return error_advise(error_new("%s holds no complete run", folder),
			    "%s%sName a run by itself to see what it has.",
			    variant->warnings.count ? variant->warnings.items[0].cause : "",
			    variant->warnings.count ? "\n" : "");
}

static char *full_name(const char *sweep_name, const char *own)
{
	return sweep_name ? xformat("%s/%s", sweep_name, own) : xstrdup(own);
}

static struct error *add_sweep_variant(variant_list *variants, const char *sweep_name,
				       const char *path, const char *own)
{
	AUTO_FREE char *folder = stored_variant_folder(path, own);
	AUTO_FREE char *name = full_name(sweep_name, own);
	TRY(add_variant(variants, name, folder, false));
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
			       const struct stored_sweep *sweep)
{
	uint32_t first = variants->count, first_failed = variants->failed.count;
	ARRAY_EACH(own, &sweep->variants)
		TRY(add_sweep_variant(variants, name, path, *own));
	ARRAY_EACH(failure, &sweep->failures)
		ARRAY_PUSH(&variants->failed,
			   (struct failed_variant){full_name(name, failure->name),
						   xstrdup(failure->reason)});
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
	ARRAY_EACH(join, &sweep->joins)
		string_list_add_once(&variants->joins, xstrdup(*join));
	variants->sweeps++;
	for (struct variant *variant = variants->items + first;
	     variant < variants->items + variants->count; variant++) {
		variant->sweep = variants->sweeps;
		if (!isnan(sweep->precision_pct))
			variant->precision_pct = sweep->precision_pct;
	}
	same_files_mark(variants, first);
	return NULL;
}

struct error *repeats_add(variant_list *variants, const char *name, const char *path)
{
	AUTO(stored_sweep_fini) struct stored_sweep sweep;
	TRY(stored_sweep_read(path, &sweep));
	TRY(sweep.exists ? add_sweep(variants, name, path, &sweep)
			 : add_folder(variants, name ? name : path, path));
	if (sweep.tuning.best && !name && variants->sweeps == 1) {
		variants->tuned_sweep = xcalloc(1, sizeof sweep);
		*variants->tuned_sweep = sweep;
		sweep = (struct stored_sweep){0};
	}
	return metric_words_check(variants);
}
