// Why hot code is slower than it might be, from its remarks, instructions, calls and flags
// together. A compiler's own words can mislead: to gcc, a sqrt() that may set errno is "control
// flow in loop".
#pragma once

#include "measures/hotspots.h"

enum cause {
	CAUSE_UNKNOWN,
	CAUSE_VECTORISED,

	// These give a finding.
	CAUSE_UNOPTIMISED,
	CAUSE_ERRNO,
	CAUSE_SCALAR_MATHS,
	CAUSE_NOT_INLINED,
	CAUSE_DEPENDENCE,
	CAUSE_OVERLAP,
	CAUSE_REDUCTION,
	CAUSE_EXTREME, // a reduction by minimum or maximum
	CAUSE_LEVEL,
	CAUSE_SWITCHED_OFF,
	CAUSE_OLD_TARGET, // this and the next are not of one loop
	CAUSE_TEMPORARY,

	// These have no remedy that is known to fit.
	CAUSE_CALL,
	CAUSE_RECURRENCE,
	CAUSE_UNKNOWN_COUNT,
	CAUSE_BRANCHES,
	CAUSE_ACCESS,
	CAUSE_UNPROFITABLE,
	CAUSE_BYPASSED,
	CAUSE_OTHER,
	CAUSE_NO_REASON,
	CAUSES,
};

#define FIRST_ADVISED_CAUSE CAUSE_UNOPTIMISED
#define LAST_ADVISED_CAUSE CAUSE_TEMPORARY

struct cause_words {
	const char *key;   // for programs
	const char *brief; // answers "Vectorised?"
};

/** Both are NULL for CAUSE_UNKNOWN. */
extern const struct cause_words cause_words[CAUSES];

/** Why the loop of @cell, which is one of @loops, is not vectorised. */
enum cause cause_of_loop(const struct hotspots *loops, const struct hotspot_cell *cell);

/** CAUSE_SCALAR_MATHS or CAUSE_NOT_INLINED if that remedy fits @call; else CAUSE_CALL. */
enum cause cause_of_call(const struct hotspots *loops, const struct hot_call *call);

bool code_is_unoptimised(const struct hotspot_cell *cell);

/** Whether @cell's arithmetic was compiled for less than the hosts' @vectors, which may be NULL. */
bool code_has_old_target(const struct hotspot_cell *cell, const char *vectors);

/** Whether @producer has all of -ffast-math. */
bool producer_has_fast_math(const char *producer);
