// A view as a table for a terminal.
#pragma once

#include "render/text/terminal.h"

void terminal_add_view(const struct terminal *terminal, const struct table *table,
		       const struct view *view);
