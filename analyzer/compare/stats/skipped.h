// What --from leaves out of two variants.
//
// It takes the same seconds off both, so the difference in their wall times stays whole. If their
// start-ups differ, that difference would be put down to the part that remains.
#pragma once

#include "compare/table.h"

/** Whether the two did such different things before the stretch that a verdict would mislead. */
bool skipped_parts_differ(const struct table *table, uint32_t base, uint32_t own);
