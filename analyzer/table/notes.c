#include "table/notes.h"

#include "base/text.h"

#define WELL_MATCHED_PCT 99.0

static const struct profile_module *binary_of(const struct variant *variant)
{
	ARRAY_EACH(module, &variant->profile.modules)
		if (module->kind == MODULE_BINARY)
			return module;
	return NULL;
}

static void note_missing_debug(struct table *table)
{
	bool folded = false;
	ARRAY_EACH(row, &table->rows)
		folded |= ends_with(row->id.name, " [omp]");
	if (!folded && !(table->matched_pct < WELL_MATCHED_PCT))
		return;
	AUTO_BUFFER struct buffer names = {0};
	ARRAY_EACH(variant, table->variants) {
		const struct profile_module *binary = binary_of(variant);
		if (variant->imported || !binary || binary->has_debug)
			continue;
		buffer_separate(&names, ", ");
		buffer_add(&names, variant->name);
	}
	if (names.length)
		ARRAY_PUSH(&table->warnings,
			   xformat("no debug data in %s, which limits the match: inlined functions "
				   "stay with "
				   "their callers, and a function's OpenMP regions share a row. "
				   "Build with -g, "
				   "which does not slow the code, and do not strip it.",
				   names.bytes));
}

static void note_differences(struct table *table)
{
	const struct variant *first = NULL;
	const struct variant *other_cpu = NULL;
	const struct variant *other_kernel_time = NULL;
	const struct variant *other_selection = NULL;
	ARRAY_EACH(variant, table->variants) {
		if (variant->imported)
			continue;
		if (!first)
			first = variant;
		const struct profile_summary *a = &first->profile.summary,
					     *b = &variant->profile.summary;
		if (strcmp(a->cpu, b->cpu) != 0)
			other_cpu = variant;
		if (strcmp(a->kernel_time, b->kernel_time) != 0)
			other_kernel_time = variant;
		if (strcmp(a->selection, b->selection) != 0)
			other_selection = variant;
	}
	if (other_cpu)
		ARRAY_PUSH(&table->warnings, xformat("%s ran on %s, but %s on %s.", first->name,
						     first->profile.summary.cpu, other_cpu->name,
						     other_cpu->profile.summary.cpu));
	if (other_selection)
		ARRAY_PUSH(&table->warnings,
			   xformat("%s and %s measured different parts of their jobs. Record both "
				   "with the same --ranks, --delay and --duration.",
				   first->name, other_selection->name));
	if (other_kernel_time)
		ARRAY_PUSH(&table->warnings,
			   xformat("%s and %s saw kernel time differently, so it is on different "
				   "rows. Record "
				   "both with the same engine and as the same user.",
				   first->name, other_kernel_time->name));
}

void notes_add(struct table *table, const struct match_options *options)
{
	ARRAY_EACH(variant, table->variants)
		ARRAY_EACH(warning, &variant->profile.warnings)
			ARRAY_PUSH(&table->warnings,
				   table->variants->count > 1
					   ? xformat("%s: %s", variant->name, *warning)
					   : xstrdup(*warning));
	note_differences(table);
	if (options->mode == MATCH_SOURCE && table->variants->count > 1)
		note_missing_debug(table);
}
