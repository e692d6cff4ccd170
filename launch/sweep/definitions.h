// What a plan's builds and repeats are made from, in the form that the sweep's folder stores. A
// stored build or repeat is kept only while its definition equals the plan's.
//
// A definition borrows its strings from the plan and from the arguments.
#pragma once

#include "stored_sweep/contents.h"
#include "sweep/plan.h"

/** @folder is the plan's folder, relative to the sweep's. */
struct build_definition definition_of_build(const struct plan *plan, uint32_t build,
					    const char *folder);

/** @build_id is that of the build which @variant runs. */
struct repeat_definition definition_of_repeat(const struct plan *plan, uint32_t variant,
					      const char *build_id);

/** Add to @repeat what lets `compare` tell that two builds should have made different programs. */
void definition_add_recipe(struct stored_repeat *repeat, const struct plan_build *build);
