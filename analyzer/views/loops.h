// The views `lines` and `loops`, and the findings about loops.
#pragma once

#include "views/views.h"

view_builder lines_add, loops_add;

/** Add a finding for each loop that clearly loses time where it is vectorised differently. */
struct error *loops_find(const struct table *table, finding_list *findings);
