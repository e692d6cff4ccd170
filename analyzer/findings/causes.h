// Why hot code is slower than it might be, from its remarks, instructions, calls and flags
// together. A compiler's own words can mislead: to gcc, a sqrt() that may set errno is "control
// flow in loop".
#pragma once

#include "findings/remedies.h"
#include "measures/hotspots.h"

/** The names of the entries in cause_table. Their order means nothing. */
enum cause {
	CAUSE_ACCESS,
	CAUSE_BRANCHES,
	CAUSE_BYPASSED,
	CAUSE_CALL,
	CAUSE_CHECKS,
	CAUSE_COLLAPSE,
	CAUSE_COMPLEX,
	CAUSE_DEPENDENCE,
	CAUSE_ERRNO,
	CAUSE_EXTREME,
	CAUSE_EXTREME_CALL,
	CAUSE_INDUCTION,
	CAUSE_INTERPOSED,
	CAUSE_LEVEL,
	CAUSE_NOT_INLINED,
	CAUSE_NO_REASON,
	CAUSE_OLD_TARGET,
	CAUSE_OTHER,
	CAUSE_OVERLAP,
	CAUSE_POWER,
	CAUSE_RECURRENCE,
	CAUSE_REDUCTION,
	CAUSE_ROUNDING_CALL,
	CAUSE_SCALAR_MATHS,
	CAUSE_SWITCHED_OFF,
	CAUSE_TEMPORARY,
	CAUSE_THREAD_LOCAL,
	CAUSE_UNKNOWN,
	CAUSE_UNKNOWN_COUNT,
	CAUSE_UNOPTIMISED,
	CAUSE_UNPROFITABLE,
	CAUSE_VECTORISED,
	CAUSES,
};

struct cause_entry {
	const char *key;   // a stable word, for programs
	const char *brief; // the answer to "Vectorised?"; NULL if it is not the cause of one loop

	/**
	 * The sentence that says what was seen; NULL if the cause gives no finding. {places},
	 * {time} and {detail} are filled in, and {is|are} becomes its first part if there is one
	 * place.
	 */
	const char *evidence;
	const char *kind; // the key of that finding's kind

	// The most that the remedy is expected to save, as a share of the places' time; 0 if
	// unknown.
	double gain_share;

	// A cause with evidence has one of these two. The function is described in remedies.h.
	const char *remedy;
	struct remedy (*spell_remedy)(const struct remedy_setting *setting);

	// Of the causes in one loop's calls, the one with the highest precedence is the loop's.
	unsigned precedence;
	bool names_one_place;  // The places are functions, whose names are long.
	bool needs_vectoriser; // The remedy helps only where the compiler then vectorises the loop.
};

/** The entry of CAUSE_UNKNOWN is empty. */
extern const struct cause_entry cause_table[CAUSES];

/** What to try for @cause. It has no text if nothing is known that is not yet done. */
struct remedy cause_remedy(enum cause cause, const struct remedy_setting *setting);

/** Why the loop of @cell, which is one of @loops, is not vectorised. */
enum cause cause_of_loop(const struct hotspots *loops, const struct hotspot_cell *cell);

/** The cause that has a remedy for @call; else CAUSE_CALL. */
enum cause cause_of_call(const struct hotspots *loops, const struct hot_call *call);

bool code_is_unoptimised(const struct hotspot_cell *cell);

/** Whether @cell's arithmetic was compiled for less than the hosts' @vectors, which may be NULL. */
bool code_has_old_target(const struct hotspot_cell *cell, const char *vectors);
