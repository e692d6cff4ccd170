#include "views/views.h"

#include "views/loops.h"

const char *const view_names[] = {"functions", "scaling", "lines", "loops"};

static view_builder *const builders[VIEW_KINDS] = {NULL, scaling_add, lines_add, loops_add};

struct error *report_add_views(struct report *report, unsigned kinds)
{
	report->has_functions = kinds & 1u << VIEW_FUNCTIONS;
	for (int kind = 0; kind < VIEW_KINDS; kind++)
		if (builders[kind] && kinds & 1u << kind)
			TRY(builders[kind](report));
	return NULL;
}

void report_fini(struct report *report)
{
	view_list_fini(&report->views);
	table_fini(&report->table);
}
