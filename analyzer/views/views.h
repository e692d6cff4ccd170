// The views by name, and what a comparison shows when they are chosen.
#pragma once

#include "compare/table.h"
#include "findings/finding.h"
#include "measures/hotspots.h"
#include "measures/run_metrics.h"
#include "measures/waits_load.h"
#include "views/view.h"

/**
 * Every name that --view takes, in the order in which views are shown. NAME_add(), in a file of
 * its own, adds the view to a report.
 */
#define VIEWS(X)                                                                                   \
	X(functions)                                                                               \
	X(summary)                                                                                 \
	X(categories)                                                                              \
	X(timeline)                                                                                \
	X(waits) X(mpi) X(efficiency) X(threads) X(callers) X(scaling) X(work) X(lines) X(loops)

#define VIEW_KIND(name) VIEW_##name,
enum view_kind {
	VIEWS(VIEW_KIND) VIEW_KINDS
};

extern const char *const view_names[VIEW_KINDS];

#define NOTE_WHOLE_RUNS "This view is known only for whole runs, so it is NA with --from or --to."

/** Everything that a format lays out. */
struct report {
	struct table table;
	view_list views;      // the first is the function table
	bool is_page;         // whose flame graph stands for the tree from the bottom too
	bool shows_functions; // JSON has them even if they were not asked for
	struct run_metrics *run_metrics; // by run
	struct hotspots loops;
	struct hotspots code;
	struct waits waits;
	finding_list findings;
};

/** Once the table is made, add the findings, and the views whose bits are set in @kinds. */
struct error *report_add_views(struct report *report, unsigned kinds);
void report_fini(struct report *report);

#define VIEW_BUILDER(name) struct error *name##_add(struct report *report);
VIEWS(VIEW_BUILDER)

/** Step @view through those that were asked for. */
#define EACH_VIEW(view, report)                                                                    \
	for (const struct view *view = (report)->views.items + !(report)->shows_functions;         \
	     view < (report)->views.items + (report)->views.count; view++)

// Means over @variant's runs.
double report_category_s(const struct report *report, uint32_t variant, enum category category);
double report_measure(const struct report *report, uint32_t variant, enum measure measure);

/** If @variant has none, @view gets a note that says so. */
bool report_has_paths(const struct report *report, uint32_t variant, struct view *view);
