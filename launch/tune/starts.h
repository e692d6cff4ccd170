// Which variants of a sweep file are starting points, and which are other workloads.
//
// Variants have the same workload if they solve one problem, with the same number of threads and
// the same values of the `run-matrix` variables that `run` uses. Time is compared only within a
// workload, since more threads or a smaller input are no better build.
#pragma once

#include "compiler/notes.h"
#include "sweep/plan.h"

// The model's work grows with the cube of the runs, and a sweep suits a larger matrix better.
#define MAX_STARTS 64

struct start {
	const struct plan_variant *variant;
	struct compiler_notes notes; // These are empty until it is built.
	const char *family;          // of its first source's compiler, or NULL
};

struct starts {
	ARRAY(struct start) list;                     // These have the baseline's workload.
	ARRAY(const struct plan_variant *) workloads; // one variant for each other workload
	uint32_t left_out;                            // the starts beyond MAX_STARTS
};

void starts_init(struct starts *starts, const struct plan *plan);
void starts_fini(struct starts *starts);

/** The variant that has the workload of @workload, and is otherwise most like @like. */
const struct plan_variant *starts_counterpart(const struct plan *plan,
					      const struct plan_variant *like,
					      const struct plan_variant *workload);

/** The value of @name in @variables, or NULL. */
const char *variables_get(const variable_list *variables, const char *name);
