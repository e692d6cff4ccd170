// The remedies that must be spelt for the compiler that built the code. causes.c says whose each
// is.
#pragma once

#include "findings/finding.h"

/** What a remedy depends on. */
struct remedy_setting {
	const char *producer; // or NULL
	bool is_fortran;
	bool is_arm;
	bool has_openmp; // The program runs an OpenMP runtime.
};

// Each of these gives no text if every flag that would help is on.
struct remedy remedy_for_errno(const struct remedy_setting *setting);
struct remedy remedy_for_extreme(const struct remedy_setting *setting);
struct remedy remedy_for_inlining(const struct remedy_setting *setting);
struct remedy remedy_for_level(const struct remedy_setting *setting);
struct remedy remedy_for_maths(const struct remedy_setting *setting);
struct remedy remedy_for_old_target(const struct remedy_setting *setting);
struct remedy remedy_for_overlap(const struct remedy_setting *setting);
struct remedy remedy_for_reduction(const struct remedy_setting *setting);

/** Whether the level of optimisation may keep the compiler from vectorising even an easy loop. */
bool vectoriser_is_held_back(const struct remedy_setting *setting);
