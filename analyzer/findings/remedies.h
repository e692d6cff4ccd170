// The remedies that must be spelt for the compiler that built the code. causes.c says whose each
// is.
//
// A compiler that we do not know is given no flags, only what to look for in its manual.
#pragma once

#include "findings/finding.h"
#include "measures/hotspots.h"

/** What a remedy depends on. */
struct remedy_setting {
	const char *producer; // or NULL
	bool is_fortran;
	bool is_arm;
	bool has_openmp;                 // The program runs an OpenMP runtime.
	const struct hotspot_cell *code; // the loop or function that has the cause, or NULL
	const struct hot_call *call;     // the call that has it, or the loop's heaviest; or NULL
};

// Each of these gives no text if nothing is known that would help and is not yet done.
struct remedy remedy_for_checks(const struct remedy_setting *setting);
struct remedy remedy_for_complex(const struct remedy_setting *setting);
struct remedy remedy_for_errno(const struct remedy_setting *setting);
struct remedy remedy_for_extreme(const struct remedy_setting *setting);
struct remedy remedy_for_extreme_call(const struct remedy_setting *setting);
struct remedy remedy_for_induction(const struct remedy_setting *setting);
struct remedy remedy_for_inlining(const struct remedy_setting *setting);
struct remedy remedy_for_interposing(const struct remedy_setting *setting);
struct remedy remedy_for_level(const struct remedy_setting *setting);
struct remedy remedy_for_maths(const struct remedy_setting *setting);
struct remedy remedy_for_no_optimisation(const struct remedy_setting *setting);
struct remedy remedy_for_old_target(const struct remedy_setting *setting);
struct remedy remedy_for_overlap(const struct remedy_setting *setting);
struct remedy remedy_for_power(const struct remedy_setting *setting);
struct remedy remedy_for_reduction(const struct remedy_setting *setting);
struct remedy remedy_for_switch(const struct remedy_setting *setting);
struct remedy remedy_for_temporary(const struct remedy_setting *setting);
struct remedy remedy_for_thread_local(const struct remedy_setting *setting);

/** Whether the level of optimisation may keep the compiler from vectorising even an easy loop. */
bool vectoriser_is_held_back(const struct remedy_setting *setting);

#define TRY_STACK_ARRAYS                                                                           \
	"For automatic arrays and temporaries, try -fstack-arrays; large ones then need `ulimit "  \
	"-s` and OMP_STACKSIZE raised."

/** Whether the Fortran compiler of @producer has that flag, and was not given it. */
bool lacks_stack_arrays(const char *producer);
