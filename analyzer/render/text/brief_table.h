// The function table of the first screen. Each variant that is shown has its Coverage, Time and
// Threads, its Change and its rates. They stand side by side if the hot names can then be read, and
// else get a line each. Where that leaves too few rows, the lowest-ranked variants are left out.
#pragma once

#include "render/text/terminal.h"

/** Add the function table @view, as the brevity of @terminal allows. */
void terminal_add_brief_table(const struct terminal *terminal, const struct table *table,
			      const struct view *view);
