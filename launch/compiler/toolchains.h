// The compilers on this machine. A toolchain is named by its C compiler, such as gcc, clang-19 or
// /opt/gcc/bin/gcc, and its other compilers follow from that. All use this process's PATH.
#pragma once

#include "base/kinds.h"
#include "base/memory.h"

/** The path of the toolchain's compiler for @language, for the caller to free; or NULL. */
char *toolchain_compiler(const char *toolchain, enum language language);

/** "gcc", "clang", "intel", "icc", "arm", "amd" or "nvidia" for any @compiler of these; or "". */
const char *compiler_family(const char *compiler);

/**
 * Whether @compiler builds a few lines of @language with @flags, and does not complain of them.
 * For a toolchain, pass its toolchain_compiler().
 */
bool compiler_accepts(const char *compiler, enum language language, const char *flags);

/** Whether @compiler fails to compile a few lines of @language with @flags. */
bool compiler_refuses(const char *compiler, enum language language, const char *flags);

/** What a toolchain must be able to build. */
struct toolchain_needs {
	bool has_language[LANGUAGES];
	bool uses_mpi; // It counts for the languages whose wrapper is on the PATH.
	bool uses_openmp;
};

struct toolchain {
	const char *family;
	char *name;  // the value for COMPILER_VARIABLE
	char *error; // why it is left out, in one line; NULL if it works
};

struct toolchains {
	ARRAY(struct toolchain) usable;  // one of each family
	ARRAY(struct toolchain) refused; // installed, but unable to build such a program
};

void toolchains_init(struct toolchains *toolchains, const struct toolchain_needs *needs);
void toolchains_fini(struct toolchains *toolchains);

/** The name of MPI's wrapper for @language if it is on the PATH, or NULL. */
const char *mpi_wrapper(enum language language);

/** The path of the command @name, for the caller to free; or NULL. */
char *command_find(const char *name);
