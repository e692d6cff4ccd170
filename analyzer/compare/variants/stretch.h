// Cutting runs down to a stretch of their timelines.
//
// A profile that was cut has the times of that stretch in its frames and its summary. It has no
// paths, counts or metric, since those have no dates. Its threads on disk are still the whole
// run's.
#pragma once

#include "compare/variants/variant.h"

/** Cut every run to the steps nearest @from_s and @to_s, which may be INFINITY. */
struct error *stretch_cut(variant_list *variants, double from_s, double to_s);

/** The shortest step that is a whole number of both. 0 stands for none. */
uint64_t stretch_common_step_ns(uint64_t a_ns, uint64_t b_ns);

/** The steps of @run that count: those of the stretch, or all. */
void stretch_steps(const variant_list *variants, const struct run *run, uint32_t *first,
		   uint32_t *end);
