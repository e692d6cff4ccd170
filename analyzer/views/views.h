// The views by name, and what a comparison shows when they are chosen.
#pragma once

#include "views/report.h"

/**
 * Every name that --view takes, in the order in which views are shown. NAME_add(), in NAME.c,
 * adds the view to a report.
 */
#define VIEWS(X)                                                                                   \
	X(functions)                                                                               \
	X(summary)                                                                                 \
	X(categories)                                                                              \
	X(timeline)                                                                                \
	X(waits)                                                                                   \
	X(mpi) X(messages) X(efficiency) X(threads) X(callers) X(scaling) X(work) X(lines) X(loops)

#define VIEW_KIND(name) VIEW_##name,
enum view_kind {
	VIEWS(VIEW_KIND) VIEW_KINDS
};

extern const char *const view_names[VIEW_KINDS];

#define NOTE_WHOLE_RUNS "This view is known only for whole runs, so it is NA with --from or --to."

/** Once the table is made, add the measures, the findings, and the views whose bits are set in
 * @kinds. */
struct error *report_add_views(struct report *report, unsigned kinds);

#define VIEW_BUILDER(name) struct error *name##_add(struct report *report);
VIEWS(VIEW_BUILDER)
