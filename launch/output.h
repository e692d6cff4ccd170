// What `report` and `compare` share: from variants on the command line to a printed table.
#pragma once

#include "options.h"

extern const struct option_spec output_options[];
extern const struct option_spec match_options[];

/** Print the table of the variants that are @arguments' words. Returns the exit status. */
int output_table(const struct arguments *arguments);
