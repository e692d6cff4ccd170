#pragma once

#include "measures/hotspots.h"
#include "views/views.h"

/** Replace the report's findings: those that are clear, by the seconds at stake. */
void findings_add(struct report *report);

/** Add the findings that say in which loops one build loses time to another. */
void loops_find(const struct report *report, finding_list *findings);

/** Add the findings that have a remedy. */
void advice_find(const struct report *report, finding_list *findings);

/** Add the findings on loops at the memory roof, and on builds that run more instructions. */
void work_find(const struct table *table, const struct hotspots *loops, finding_list *findings);

/** Add the findings on start-up, slowdowns and stalls. */
void timeline_find(const struct report *report, finding_list *findings);

/** Add the findings on blocked time. */
void waits_find(const struct report *report, finding_list *findings);
