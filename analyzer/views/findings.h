#pragma once

#include "views/views.h"

/** Fill the report's findings: the few with most seconds at stake, of those that are clear. */
struct error *findings_add(struct report *report);
