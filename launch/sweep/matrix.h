// From `env`, `variants`, `matrix`, `run-matrix` and `exclude` to named builds and variants.
//
// `variants` and each variable of a matrix are axes. A variant takes one choice from each axis, and
// its name joins their labels; a build is the same without the axes of `run-matrix`.
#pragma once

#include "sweep/plan.h"

struct error *matrix_expand(struct plan *plan);
