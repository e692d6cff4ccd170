// Everything that a format lays out. views.h fills it.
#pragma once

#include "findings/finding.h"
#include "measures/measures.h"
#include "views/view.h"

struct report {
	struct table table;
	struct measures measures;
	finding_list findings;
	view_list views;      // The first is the function table.
	bool is_page;         // The page's flame graph stands for the tree from the bottom too.
	bool shows_functions; // The function table was asked for. JSON has it anyway.
};

void report_fini(struct report *report);

/** Step @view through the views that were asked for. */
#define EACH_VIEW(view, report)                                                                    \
	for (const struct view *view = (report)->views.items + !(report)->shows_functions;         \
	     view < (report)->views.items + (report)->views.count; view++)
