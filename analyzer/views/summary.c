// What each variant is: its size, machine, compiler, flags and binding, with the differences
// marked.

#include "base/text.h"
#include "measures/builds.h"
#include "measures/usage.h"
#include "names/libraries.h"
#include "views/views.h"

#include <math.h>

static void set_text(struct view *view, uint32_t variant, const char *key, const char *name,
		     const char *text)
{
	view_fact(view, variant, key, name, UNIT_TEXT)->text =
		text && *text ? intern(&view->strings, text) : NULL;
}

static void set_list(struct view *view, uint32_t variant, const char *key, const char *name,
		     const string_list *items, const char *separator)
{
	AUTO_BUFFER struct buffer text = {0};
	ARRAY_EACH(item, items) {
		buffer_separate(&text, separator);
		buffer_add(&text, *item);
	}
	set_text(view, variant, key, name, text.bytes);
}

static void add_build(struct view *view, const struct build *builds, uint32_t variant)
{
	const struct build *build = &builds[variant];
	set_list(view, variant, "compiler", "Compiler", &build->compilers, "; ");
	set_list(view, variant, "flags", "Flags", &build->flags, " ");
	uint32_t known = 0;
	for (uint32_t other = 0; other < view->variants; other++)
		known += builds[other].flags.count > 0;
	if (known < 2)
		return;
	AUTO(string_list_fini) string_list own = {0};
	ARRAY_EACH(flag, &build->flags) {
		bool everywhere = true;
		for (uint32_t other = 0; other < view->variants; other++)
			everywhere &=
				!builds[other].flags.count || build_has_flag(&builds[other], *flag);
		if (!everywhere)
			ARRAY_PUSH(&own, xstrdup(*flag));
	}
	if (build->flags.count && !own.count)
		ARRAY_PUSH(&own, xstrdup("none"));
	set_list(view, variant, "own_flags", "Flags that others lack", &own, " ");
	ARRAY_EACH(row, &view->rows)
		row->for_programs |= strcmp(row->key, "flags") == 0;
}

static void add_runtimes(struct view *view, uint32_t variant, const struct profile *profile)
{
	AUTO(string_list_fini) string_list names = {0};
	ARRAY_EACH(module, &profile->modules) {
		const char *name = base_name(module->path);
		if (library_is_openmp(name) || library_is_main_mpi(name))
			string_list_add_once(&names, xstrdup(name));
	}
	set_list(view, variant, "runtimes", "Runtimes sampled", &names, ", ");
}

static void add_variant(struct view *view, const struct report *report, const struct build *builds,
			uint32_t variant)
{
	const struct table *table = &report->table;
	const struct run *run = variant_run(table->variants, variant);
	const struct profile_summary *summary = &run->profile.summary;
	const struct binding *binding =
		&report->measures.runs[table->variants->items[variant].first_run].binding;
	view_fact(view, variant, "wall_s", "Wall time (s)", UNIT_SECONDS)->number =
		table->outcomes[variant].wall_s;
	const struct {
		const char *key, *name;
		uint64_t value;
	} counts[] = {
		{"runs", "Runs", table->variants->items[variant].runs},
		{"hosts", "Hosts", summary->hosts},
		{"ranks", "Ranks", summary->ranks},
		{"threads", "Working threads", summary->workers},
		{"width", "Width", summary->width},
	};
	for (size_t i = 0; i < COUNT_OF(counts); i++)
		view_fact(view, variant, counts[i].key, counts[i].name, UNIT_COUNT)->number =
			run->imported ? NAN : (double)counts[i].value;
	struct usage usage = usage_of(table->variants, variant);
	view_fact(view, variant, "peak_memory_bytes", "Peak memory (bytes)", UNIT_EVENTS)->number =
		usage.peak_memory_bytes;
	view_fact(view, variant, "page_faults", "Page faults", UNIT_EVENTS)->number =
		usage.page_faults;
	set_text(view, variant, "cpu", "CPU", summary->cpu);
	add_build(view, builds, variant);
	add_runtimes(view, variant, &run->profile);
	set_text(view, variant, "binding", "Bound", binding->text);
	set_text(view, variant, "shared_cores", "Shared cores",
		 binding->sharing ? binding->sharing
		 : binding->text  ? "no"
				  : NULL);
	set_list(view, variant, "omp_settings", "OpenMP settings", &run->profile.settings, " ");
	set_text(view, variant, "engine", "Engine", summary->engine);
	set_text(view, variant, "command", "Command", summary->command);
	if (!run->imported && !builds[variant].flags.count)
		view_note(view, "Flags are known only with -g, and for clang with "
				"-grecord-command-line as well.");
}

static bool differs(const struct view *view, const struct view_row *row)
{
	for (uint32_t variant = 1; variant < view->variants; variant++) {
		const struct view_value *first = row->cells[0], *other = row->cells[variant];
		if (first->text != other->text || fabs(first->number - other->number) > 0)
			return true;
	}
	return false;
}

struct error *summary_add(struct report *report)
{
	const variant_list *variants = report->table.variants;
	struct view *view = view_add_facts(&report->views, "summary", "Summary", variants->count);
	view_note(view, "From the runs' own records, and the debug data of the sampled files.%s",
		  variants->count > 1 ? " A * marks a difference." : "");
	AUTO_FREE struct build *builds = xcalloc(variants->count, sizeof *builds);
	for (uint32_t variant = 0; variant < variants->count; variant++)
		builds[variant] = build_of(&variant_run(variants, variant)->profile);
	for (uint32_t variant = 0; variant < variants->count; variant++)
		add_variant(view, report, builds, variant);
	for (uint32_t variant = 0; variant < variants->count; variant++)
		build_fini(&builds[variant]);
	// What was measured always differs a little, so only what was chosen is marked.
	ARRAY_EACH(row, &view->rows)
		row->marked =
			(row->unit == UNIT_COUNT || row->unit == UNIT_TEXT) && differs(view, row);
	return NULL;
}
