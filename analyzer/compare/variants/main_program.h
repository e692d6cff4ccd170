// Which of a run's programs is its `binary`. Finishing chooses by the times of one run, but a
// solver that gets faster may fall behind a helper, and must still line up with itself.
#pragma once

#include "compare/variants/variant.h"

/** Make the last run's `binary` the program that it is in the runs before, if it has that one. */
void main_program_align(variant_list *variants);
