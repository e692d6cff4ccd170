// Profile-guided builds. A build whose CROSSPROF_FLAGS have -fprofile-use, without a path, is made
// twice: first with -fprofile-generate, for one run that trains it. Both are made in one folder,
// since gcc knows the counts of a function by the paths of its source and its object.
#pragma once

#include "sweep/step.h"

#define TRAINING_FLAG "-fprofile-use"

enum training_stage {
	TRAINING_NONE,
	TRAINING_GENERATE,
	TRAINING_USE,
};

bool training_is_needed(const struct plan_build *build);

/** @flags as the compiler gets them in @stage of @build. The caller frees them. */
char *training_flags(const struct sweep_state *state, uint32_t build, enum training_stage stage,
		     const char *flags);

/** Run the first variant of @build, which was made for TRAINING_GENERATE, and keep its counts. */
struct error *training_run(struct step *step, uint32_t build);

/** The llvm-profdata that belongs to @compiler, for the caller to free; or NULL. */
char *training_find_merger(const char *compiler);
