// Finding the files that may be optimisation records.
#pragma once

#include "base/interner.h"

struct opt_record_file {
	char *path;
	bool is_gcc; // false for a record of LLVM's
	uint64_t size;
	uint64_t modified_ns;
};

/** Zeroed, it has found nothing. */
struct opt_record_search {
	ARRAY(struct opt_record_file) files;
	struct interner visited;
	struct interner hints; // names of folders that lead to sources, and so perhaps to objects
};

void opt_record_search_fini(struct opt_record_search *search);

/** Take the folders of @source, a path, as hints. */
void opt_record_search_hint(struct opt_record_search *search, const char *source);

/**
 * Add the records in @folder and below, nearest first. Hidden folders and links are not entered,
 * and at most @most_folders others that no hint names.
 */
void opt_record_search_add(struct opt_record_search *search, const char *folder,
			   uint32_t most_folders);

/** As many folders as one that the user names may have. */
#define OPT_RECORD_SEARCH_THOROUGH 20000
