// The sweep file that a search leaves: the baseline and the winner, with the user's other settings.
#pragma once

#include "base/buffer.h"
#include "sweep/plan.h"

/** Add the text of a file with the first @count variants of @plan. It works in any folder. */
void best_file_add(struct buffer *text, const struct plan *plan, uint32_t count);
