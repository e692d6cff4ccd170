// The choices that are worth trying, by compiler and processor, each with its reason. A few large
// choices give as much as hundreds of runs over small flags, so the table is short.
#pragma once

#include "tune/candidates.h"

enum dialect {
	DIALECT_GCC,
	DIALECT_CLANG, // flang too, and the compilers of Arm and AMD
	DIALECT_INTEL,
	DIALECT_NVIDIA,
	DIALECTS,
};

/** A candidate has at most one tweak of a group, other than GROUP_NONE. */
enum tweak_group {
	GROUP_NONE,
	GROUP_COMPILER,
	GROUP_LEVEL,
	GROUP_TARGET,
	GROUP_WIDTH,
	GROUP_ALLOCATOR,
};

struct tweak {
	const char *name; // It is safe in a folder's name.
	const char *why;
	unsigned needs; // a set of enum trait
	enum tweak_group group;
	struct tweak_traits traits;

	// A tweak has one of these. Alternatives stand between `|`, and the first that works is
	// used.
	const char *flags[DIALECTS];
	const char *variables; // NAME=VALUE, between spaces
	const char *toolchain;

	const char *unless; // It is pointless if each source has a flag with one of these prefixes.
	const char *never;  // It is not tried if any source has such a flag.
	bool is_for_unchecked; // It stands in for a tweak that may change results.
	const char *remedy;    // the words of the remedy that advised it, or NULL
};

extern const struct tweak tweak_table[]; // It ends with a zeroed entry.

// These are the sizes of effect to expect.
#define LARGE_SPREAD 0.04
#define SMALL_SPREAD 0.02
