// What kind of work a call path is. Paths are kept only summed over threads, so each thread's
// share of every category has to be worked out while the run is finished.
#pragma once

#include "profile/profile.h"

/** The order is that of profile.db. */
enum category {
	CATEGORY_APPLICATION,
	CATEGORY_MPI,
	CATEGORY_OPENMP,
	CATEGORY_MATH,
	CATEGORY_MEMORY,
	CATEGORY_IO,
	CATEGORY_SYSTEM,
	CATEGORY_OTHER,
	CATEGORIES,
};

extern const char *const category_names[CATEGORIES];

/** Of @function by itself, going by its module and its name. */
enum category category_of(const struct profile *profile, const struct profile_function *function);

/** Of code that is @own by itself, when it is called on behalf of @caller. */
enum category category_within(enum category caller, enum category own);

/** The MPI call that @symbol is, in any binding, as C spells it; or NULL. The caller frees it. */
char *mpi_call_name(const char *symbol);
