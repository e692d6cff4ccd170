// Whether a record is that of the build which ran. Nothing in a record says so, and the next build
// overwrites it, so this goes by the files around it.
#pragma once

#include "code/remarks/search.h"
#include "symbols/resolver.h"

/** The likelier ones come last. */
enum provenance {
	PROVENANCE_UNRELATED,
	PROVENANCE_NEWER,       // than the binary
	PROVENANCE_OTHER_BUILD, // The record's object file or name shows another build.
	PROVENANCE_ANY_NAME,    // The record is LLVM's, which the user may have named freely.
	PROVENANCE_RENAMED,     // The record is named after a vanished program of about this age.
	PROVENANCE_NAMED,       // after the function's source file
	PROVENANCE_OWN, // The record is named after the binary, or its object has the function.
};

/** Of @file, for @function of @module, which was compiled by @producer. */
enum provenance provenance_of(const struct opt_record_file *file,
			      const struct resolver_module *module,
			      const struct profile_function *function, const char *producer,
			      bool is_among_few);
