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

/** Whether the loader, or a library such as OpenMP's or MPI's, reads the variable @name. */
bool definition_is_read_by_runtimes(const char *name);

/** The digests of variables are meant to be summed, so that their order does not matter. */
uint64_t definition_variable_digest(const struct variable *variable);

/**
 * A text that is equal for variants with the same run and the same @build_key, which is what
 * build_code_key() gave; NULL if that is NULL or empty. The caller frees it.
 */
char *definition_code_key(const struct plan *plan, uint32_t variant, const char *build_key);
