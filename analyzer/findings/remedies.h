// What to try for each cause, spelt for the compiler that built the code.
#pragma once

#include "findings/causes.h"

/** What a remedy depends on. */
struct remedy_setting {
	const char *producer; // or NULL
	bool is_fortran;
	bool is_arm;
	bool has_openmp; // the program runs an OpenMP runtime
};

/** A sentence or two, for the caller to free. NULL if every flag that would help is on. */
char *remedy_for(enum cause cause, const struct remedy_setting *setting);
