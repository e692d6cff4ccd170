// The environment in which a build's commands and runs start, after the set-up.
#pragma once

#include "sweep/state.h"

// Compilers, MPI's wrappers and build tools take their choices from these variables.
#define COMPILER_VARIABLES                                                                         \
	"CC CXX FC F77 F90 CFLAGS CXXFLAGS FFLAGS FCFLAGS CPPFLAGS LDFLAGS LDLIBS CPATH "          \
	"OMPI_CC OMPI_CXX OMPI_FC MPICH_CC MPICH_CXX MPICH_FC I_MPI_CC I_MPI_CXX I_MPI_FC "        \
	"I_MPI_F90"

/**
 * List the environment of @build as NAME=VALUE. If the build has a set-up, this runs it, for which
 * signals must be held. False if the set-up fails.
 */
bool environment_read(const struct sweep_state *state, uint32_t build, string_list *environment);

/** Give @name another value. */
void environment_set(string_list *environment, const char *name, const char *value);

/** The value of @name, or NULL. */
const char *environment_get(const string_list *environment, const char *name);

/** The file that the command @name starts, for the caller to free; or NULL. */
char *environment_find_program(const string_list *environment, const char *name);
