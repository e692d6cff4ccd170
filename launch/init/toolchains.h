// The compilers on this machine that can build a project, each tried on a few lines of code.
#pragma once

#include "base/buffer.h"
#include "init/project.h"

struct toolchain {
	const char *name;
	char *compilers[LANGUAGES]; // NULL for a language that the project lacks
	const char *info_flags;     // for debug data and optimisation records
};

struct toolchains {
	ARRAY(struct toolchain) usable;
	string_list refused;                 // installed, but unable to build such a program
	const char *mpi_wrappers[LANGUAGES]; // NULL without MPI
	const char *launcher;                // NULL without MPI
};

void toolchains_init(struct toolchains *toolchains, const struct project *project);
void toolchains_fini(struct toolchains *toolchains);

/** The variable that names each language's compiler, such as CC. */
extern const char *const compiler_variables[LANGUAGES];

/** Append the shell command that makes every MPI's wrapper for @language call that compiler. */
void toolchains_add_mpi_choice(struct buffer *out, enum language language);
