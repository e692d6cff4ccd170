#include "views/views.h"

#include "findings/findings.h"

#define VIEW_NAME(name) #name,
const char *const view_names[] = {VIEWS(VIEW_NAME)};

#define VIEW_FUNCTION(name) name##_add,
static struct error *(*const builders[])(struct report *) = {VIEWS(VIEW_FUNCTION)};

#define VIEWS_OF_STRETCH                                                                           \
	(1u << VIEW_functions | 1u << VIEW_summary | 1u << VIEW_categories | 1u << VIEW_timeline)

/** Two threads a core are often meant, so that is told only if @asked or if variants differ. */
static void warn_of_sharing(struct report *report, bool asked)
{
	const uint32_t most_named = 3;
	const variant_list *variants = report->table.variants;
	AUTO_BUFFER struct buffer cases = {0};
	const char *first = report->measures.runs[variants->items[0].first_run].binding.sharing;
	uint32_t count = 0, like_first = 0;
	ARRAY_EACH(variant, variants) {
		const struct binding *binding = &report->measures.runs[variant->first_run].binding;
		asked |= binding->sharing && !binding->shares_only_cores;
		like_first += first && binding->sharing && strcmp(binding->sharing, first) == 0;
		if (!binding->sharing || ++count > most_named)
			continue;
		buffer_separate(&cases, "; ");
		buffer_format(&cases, "%s in %s", binding->sharing, variant->name);
	}
	if (like_first == variants->count) {
		buffer_truncate(&cases, 0);
		buffer_format(&cases, "%s%s", first, count > 1 ? " in every variant" : "");
	} else if (count > most_named) {
		buffer_format(&cases, "; and more");
	}
	if (count && (asked || count < variants->count))
		warning_advise(warning_add(&report->table.warnings, "shared_cores",
					   "busy threads shared a core: %s.", cases.bytes),
			       "That can outweigh any compiler's effect: check the launcher's "
			       "binding and OMP_PLACES.");
}

struct error *report_add_views(struct report *report, unsigned kinds)
{
	report->shows_functions = kinds & 1u << VIEW_functions;
	TRY(measures_load(&report->measures, &report->table));
	warn_of_sharing(report, kinds & 1u << VIEW_summary);
	findings_find(&report->findings, &report->measures);
	for (int kind = 0; kind < VIEW_KINDS; kind++) {
		uint32_t added = report->views.count;
		if (kind == VIEW_functions || kinds & 1u << kind)
			TRY(builders[kind](report));
		for (; added < report->views.count; added++)
			if (report->table.variants->stretch.is_cut &&
			    !(VIEWS_OF_STRETCH & 1u << kind))
				view_blank(&report->views.items[added], NOTE_WHOLE_RUNS);
	}
	return NULL;
}
