#include "compare/notes.h"

#include "base/text.h"
#include "compare/join_guesses.h"
#include "compare/preemption.h"
#include "compare/variant_warnings.h"
#include "names/libraries.h"

#include <math.h>

#define WELL_MATCHED_PCT 99.0
#define BARE_MODULE_SHARE 0.02

// Unsampled time can hide a function that matters once it is this large. Any run has up to a few
// hundredths of a second of it, from its start and its context switches.
#define NOTABLE_UNSAMPLED_PCT 10.0
#define NOTABLE_UNSAMPLED_S 0.1

static void list_name(struct buffer *names, const char *name)
{
	buffer_separate(names, ", ");
	buffer_add(names, name);
}

/** Add to @modules those of the user's own that have much of @profile's time, and no debug data. */
static bool list_bare_modules(const struct profile *profile, string_list *modules)
{
	AUTO_FREE double *module_ns = xcalloc(profile->modules.count, sizeof *module_ns);
	ARRAY_EACH(frame, &profile->frames)
		module_ns[profile->functions.items[frame->function].module] +=
			(double)frame->self_ns;
	double least_ns = BARE_MODULE_SHARE * profile_total_ns(profile);
	bool found = false;
	ARRAY_EACH(module, &profile->modules) {
		const char *name = base_name(module->path);
		bool is_own = module->kind == MODULE_BINARY || module->kind == MODULE_PROGRAM ||
			      (module->kind == MODULE_LIBRARY && !library_is_known(name));
		if (is_own && !module->has_debug &&
		    module_ns[module - profile->modules.items] >= least_ns) {
			string_list_add_once(modules, xstrdup(name));
			found = true;
		}
	}
	return found;
}

static void note_missing_debug(struct table *table)
{
	bool folded = false;
	ARRAY_EACH(row, &table->rows)
		folded |= row->id.kind == ROW_ALL_REGIONS;
	if (!folded && !(table->matched_pct < WELL_MATCHED_PCT) &&
	    !(table->matched_own_pct < WELL_MATCHED_PCT))
		return;
	AUTO_BUFFER struct buffer names = {0};
	AUTO(string_list_fini) string_list modules = {0};
	uint32_t bare_count = 0;
	for (uint32_t variant = 0; variant < table->variants->count; variant++) {
		const struct run *run = variant_run(table->variants, variant);
		if (!run->imported && list_bare_modules(&run->profile, &modules)) {
			list_name(&names, table->variants->items[variant].name);
			bare_count++;
		}
	}
	AUTO_BUFFER struct buffer files = {0};
	ARRAY_EACH(module, &modules)
		list_name(&files, *module);
	if (names.length)
		warning_advise(
			warning_add(&table->warnings, "no_debug_data",
				    "no debug data in %s, for %s. That limits the match: inlined "
				    "functions stay with their callers, and a function's "
				    "OpenMP regions share a row.",
				    bare_count == table->variants->count ? "any variant"
									 : names.bytes,
				    files.bytes),
			"Build with -g, which does not slow the code, and do not strip it.");
}

/** The first two recorded variants whose summaries differ in the text at @offset. */
static bool find_difference(const struct table *table, size_t offset, const char *names[2],
			    const char *texts[2])
{
	int found = 0;
	for (uint32_t variant = 0; variant < table->variants->count && found < 2; variant++) {
		const char *text = *(
			const char *const *)((const char *)table_summary(table, variant) + offset);
		if (variant_run(table->variants, variant)->imported ||
		    (found && strcmp(text, texts[0]) == 0))
			continue;
		names[found] = table->variants->items[variant].name;
		texts[found++] = text;
	}
	return found == 2;
}

#define DIFFERS(field) find_difference(table, offsetof(struct profile_summary, field), names, texts)

static void note_differences(struct table *table)
{
	const char *names[2], *texts[2];
	warning_list *warnings = &table->warnings;
	if (DIFFERS(cpu))
		warning_add(warnings, "other_cpu", "%s ran on %s, but %s on %s.", names[0],
			    texts[0], names[1], texts[1]);
	if (DIFFERS(selection))
		warning_advise(warning_add(warnings, "other_selection",
					   "%s and %s measured different parts of their jobs.",
					   names[0], names[1]),
			       "Record both with the same --ranks, --delay and --duration.");
	if (DIFFERS(engine))
		warning_advise(warning_add(warnings, "other_engine",
					   "%s used the %s engine and %s the %s engine.", names[0],
					   texts[0], names[1], texts[1]),
			       "Record both with the same --engine.");
	if (DIFFERS(kernel_time))
		warning_advise(warning_add(warnings, "other_kernel_time",
					   "%s and %s saw kernel time differently, so it is on "
					   "different rows.",
					   names[0], names[1]),
			       "Record both with the same engine and as the same user.");
}

/** One repeat may pass the limit for unsampled time although the means that are shown do not. */
static bool is_averaged_away(const struct table *table, uint32_t variant,
			     const struct warning *warning)
{
	if (table->variants->items[variant].runs == 1 || strcmp(warning->kind, "unsampled") != 0)
		return false;
	ARRAY_EACH(row, &table->rows)
		if (strcmp(row->id.name, NAME_UNSAMPLED) == 0)
			return table_value(row, variant, COLUMN_COVERAGE) <= 1;
	return false;
}

static void note_failed_runs(struct variant_warnings *list, const struct variant *variant,
			     uint32_t index)
{
	AUTO_BUFFER struct buffer numbers = {0};
	ARRAY_EACH(number, &variant->failed_runs)
		buffer_format(&numbers, "%s%u", numbers.length ? ", " : "", *number);
	AUTO_FREE char *cause = xformat("it failed in run%s %s, so it is not ranked.",
					plural(variant->failed_runs.count), numbers.bytes);
	variant_warnings_add(
		list, index,
		&(struct warning){.kind = "failed_runs",
				  .cause = cause,
				  .remedy = "Mend the cause. If the build is not to blame, remove "
					    "the folders of the failed runs."});
}

static void gather_warnings(struct variant_warnings *list, const struct table *table,
			    uint32_t index)
{
	const struct variant *variant = &table->variants->items[index];
	if (variant->wrong_answer)
		variant_warnings_add(
			list, index,
			&(struct warning){.kind = "wrong_answer",
					  .subject = NULL,
					  .cause = "its answer is wrong, so it is not ranked.",
					  .remedy = variant->wrong_answer});
	if (variant->failed_runs.count)
		note_failed_runs(list, variant, index);
	ARRAY_EACH(warning, &variant->warnings)
		variant_warnings_add(list, index, warning);
	const struct run *counted = variant_counted_run(table->variants, index);
	for (uint32_t i = 0; counted && i < counted->profile.counting.warnings.count; i++)
		variant_warnings_add(list, index, &counted->profile.counting.warnings.items[i]);

	// Repeats say the same things with other figures, so only the first to say each is heard.
	AUTO_INTERNER struct interner said = {0};
	EACH_RUN(run, table->variants, index) {
		uint32_t said_by_others = said.strings.count;
		ARRAY_EACH(warning, &table->variants->runs.items[run].profile.warnings) {
			AUTO_FREE char *topic = xformat("%s %s", warning->kind,
							warning->subject ? warning->subject : "");
			if (interner_number(&said, topic) >= said_by_others &&
			    !is_averaged_away(table, index, warning))
				variant_warnings_add(list, index, warning);
		}
	}
}

static void note_turns(struct table *table)
{
	AUTO_BUFFER struct buffer mixed = {0};
	AUTO_BUFFER struct buffer blocked = {0};
	for (uint32_t variant = 0; variant < table->variants->count; variant++) {
		enum obstacle obstacle = table->outcomes[variant].obstacle;
		if (obstacle == OBSTACLE_MIXED_TURNS || obstacle == OBSTACLE_BLOCKED_IN_TURNS)
			list_name(obstacle == OBSTACLE_MIXED_TURNS ? &mixed : &blocked,
				  table->variants->items[variant].name);
	}
	if (mixed.length)
		warning_advise(
			warning_add(
				&table->warnings, "mixed_turns",
				"there is no verdict on %s: runs that took turns are set against "
				"runs that did not, and turns change the times a little.",
				mixed.bytes),
			"Run them in one sweep.");
	if (blocked.length)
		warning_advise(
			warning_add(&table->warnings, "blocked_in_turns",
				    "there is no verdict on %s: runs were stopped while they slept "
				    "or waited for input, so their wall times may be too short.",
				    blocked.bytes),
			"Remove `turns`, and run the sweep again.");
}

static void note_times_apart(struct table *table)
{
	const struct variant *variants = table->variants->items;
	AUTO_BUFFER struct buffer unjudged = {0};
	AUTO_BUFFER struct buffer unpaired = {0};
	AUTO_BUFFER struct buffer other_starts = {0};
	const struct variant *base = &variants[table->baseline];
	uint32_t unpaired_count = 0;
	for (uint32_t variant = 0; variant < table->variants->count; variant++) {
		const struct outcome *outcome = &table->outcomes[variant];
		if (outcome->obstacle == OBSTACLE_NO_COMMON_ROUND) {
			list_name(&unjudged, variants[variant].name);
			base = &variants[outcome->baseline];
		} else if (outcome->obstacle == OBSTACLE_OTHER_START) {
			list_name(&other_starts, variants[variant].name);
		} else if (variant == table->baseline ||
			   (outcome->wall_change.verdict && !outcome->wall_change.paired)) {
			list_name(&unpaired, variants[variant].name);
			unpaired_count++;
		}
	}
	if (unjudged.length)
		warning_advise(
			warning_add(&table->warnings, "no_common_round",
				    "%s ran in no round with %s, so there is no verdict: the "
				    "machine may have changed in between.",
				    unjudged.bytes, base->name),
			"Run the sweep again with that baseline, which runs them side by side.");
	if (other_starts.length)
		warning_advise(
			warning_add(
				&table->warnings, "other_start",
				"what --from leaves out of %s differs from what it leaves out of "
				"the baseline, so there is no ranking or verdict.",
				other_starts.bytes),
			"Compare the whole runs, or leave out the start-up with MPI_Pcontrol.");
	if (unpaired_count > 1)
		warning_advise(
			warning_add(
				&table->warnings, "not_interleaved",
				"the runs of %s are not interleaved, so a change in the machine "
				"would pass for one in the build.",
				unpaired.bytes),
			"Record the variants in turn, or use `crossprof sweep`.");
}

static void note_missing_metrics(struct variant_warnings *list, const struct table *table,
				 uint32_t index)
{
	const struct variant *variant = &table->variants->items[index];
	uint32_t known = 0;
	EACH_RUN(run, table->variants, index)
		known += !isnan(table->metrics[run]);
	if (!table->ranked_by_metric || known == variant->runs || variant_is_faulty(variant))
		return;
	AUTO_FREE char *cause =
		known ? xformat("only %u of its %u runs gave a metric, so it is ranked by those.",
				known, variant->runs)
		      : xstrdup("none of its runs has a metric, so it is not ranked.");
	variant_warnings_add(
		list, index,
		&(struct warning){.kind = "missing_metric",
				  .subject = NULL,
				  .cause = cause,
				  .remedy = "Running the sweep again tries to read the others."});
}

void notes_add(struct table *table, const struct match_options *options)
{
	ARRAY_EACH(failed, &table->variants->failed)
		warning_advise(warning_about(warning_add(&table->warnings, "failed_variant",
							 "%s has no usable run: %s.", failed->name,
							 failed->reason),
					     failed->name),
			       "Running the sweep again tries it once more.");
	struct variant_warnings list = {0};
	for (uint32_t variant = 0; variant < table->variants->count; variant++) {
		gather_warnings(&list, table, variant);
		note_missing_metrics(&list, table, variant);
	}
	variant_warnings_tell(&list, table);
	if (table->variants->stretch.clips && table->variants->count > 1)
		warning_advise(warning_add(&table->warnings, "fixed_stretch",
					   "in a stretch of fixed length a faster build does more "
					   "work, so there is no ranking or verdict."),
			       "Compare the shares, or leave out --to.");
	preemption_warn(table);
	note_times_apart(table);
	note_turns(table);
	note_differences(table);
	if (options->mode == MATCH_SOURCE && table->variants->count > 1)
		note_missing_debug(table);
	if (options->mode == MATCH_SOURCE)
		join_guesses_warn(table);
}

/** Whether the @unsampled row could hide a hot function of @variant, or why its time differs. */
static bool could_mislead(const struct table *table, const struct table_row *unsampled,
			  uint32_t variant)
{
	const struct outcome *outcome = &table->outcomes[variant];
	ARRAY_EACH(reason, &outcome->reasons)
		if (reason->label == unsampled->label &&
		    (fabs(reason->delta_s) >= NOTABLE_UNSAMPLED_S ||
		     change_is_clear(&unsampled->cells[variant].change)))
			return true;
	double pct = table_value(unsampled, variant, COLUMN_COVERAGE);
	if (!(pct >= NOTABLE_UNSAMPLED_PCT))
		return false;
	bool is_hottest = true;
	ARRAY_EACH(row, &table->rows)
		is_hottest &= !(table_value(row, variant, COLUMN_COVERAGE) > pct);
	return is_hottest || table_value(unsampled, variant, COLUMN_TIME) >= NOTABLE_UNSAMPLED_S;
}

enum relevance notes_relevance(const struct table *table, const struct warning *warning)
{
	const char *kind = warning->kind;
	if (is_one_of(kind, strlen(kind),
		      "cut_short missing_ranks record_killed exit_status damaged_file left_running "
		      "unrecorded_program shared_cores too_few_cores preempted wrong_answer "
		      "missing_metric failed_runs other_start "
		      "failed_variant run_left_out unlike_repeats shared_file identical_builds "
		      "no_common_round not_interleaved other_cpu other_selection fixed_stretch"))
		return RELEVANT_TO_RANKING;
	if (strcmp(kind, "unsampled") != 0)
		return RELEVANT_TO_DETAILS;
	ARRAY_EACH(row, &table->rows) {
		if (strcmp(row->id.name, NAME_UNSAMPLED) != 0)
			continue;
		for (uint32_t variant = 0; variant < table->variants->count; variant++)
			if (could_mislead(table, row, variant))
				return RELEVANT_TO_DETAILS;
	}
	return RELEVANT_TO_NOTHING;
}
