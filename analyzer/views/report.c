#include "views/report.h"

void report_fini(struct report *report)
{
	ARRAY_EACH(view, &report->views)
		view_fini(view);
	free(report->views.items);
	finding_list_fini(&report->findings);
	measures_fini(&report->measures);
	table_fini(&report->table);
}
