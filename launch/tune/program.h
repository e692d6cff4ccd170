// What the baseline's first run and a start's build tell of the program.
#pragma once

#include "compiler/notes.h"
#include "findings/finding.h"

/** The properties that make a tweak worth trying. */
enum trait {
	HAS_OWN_CODE = 1 << 0, // Time is spent in code that the build compiled.
	HAS_ARITHMETIC = 1 << 1,
	HAS_MATHS_CALLS = 1 << 2,
	HAS_SEVERAL_SOURCES = 1 << 3,
	HAS_ALLOCATION = 1 << 4, // Time goes to malloc, or to page faults.
	HAS_LARGE_DATA = 1 << 5,
	HAS_OPENMP = 1 << 6,
	HAS_MPI = 1 << 7,
	ON_X86 = 1 << 8,
	ON_AVX = 1 << 9,
	ON_AVX512 = 1 << 10,
	ON_ARM = 1 << 11,
	ON_SVE = 1 << 12,
};

struct program {
	unsigned traits;
	bool runs_its_build; // Some of the code that ran lies in $BUILD_DIR.
	uint64_t ranks;
	uint64_t workers;
	finding_list findings; // They have only their texts and remedies, the largest first.
};

/** Read the run in @folder, whose build is in @build_dir and has @notes. */
struct error *program_init(struct program *program, const char *folder, const char *build_dir,
			   const struct compiler_notes *notes);
void program_fini(struct program *program);
